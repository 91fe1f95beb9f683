//! The elements that processes and cases share: how each is read, and what a token does there.

pub(crate) mod aggregation;
pub(crate) mod bot_task;
pub(crate) mod call_activity;
pub(crate) mod catch_event;
pub(crate) mod catching;
pub(crate) mod connector;
pub(crate) mod decision_task;
pub(crate) mod listeners;
pub(crate) mod mapping;
pub(crate) mod named;
pub(crate) mod script_task;
pub(crate) mod service_task;
pub(crate) mod signal;
pub(crate) mod timer;
pub(crate) mod user_task;
pub(crate) mod variable_listener;

use self::catching::{Catch, Trigger};
use crate::Failure;
use crate::bpmn::elements::throw_event::{Throw, ThrowEvent};
use crate::bpmn::elements::{complex_gateway, event_gateway, exclusive_gateway, join, start_event, subprocess};
use crate::bpmn::flow::Flow;
use crate::code::{Action, Code};
use crate::model::Body;
use crate::run::{Path, Run};

#[derive(Debug)]
pub(crate) enum Kind {
    Start(start_event::StartEvent),
    /// The start of an event subprocess.
    EventStart(Catch),
    /// An intermediate catch event or a receive task.
    Catch(Catch),
    Boundary(Catch),
    Throw(ThrowEvent),
    /// A plain or manual task, or the catching end of a link.
    PassThrough,
    UserTask(Box<user_task::UserTaskModel>),
    /// A script task, or a service task with an expression.
    Action(Action),
    BotTask(Box<bot_task::BotTask>),
    Call(Box<call_activity::CallActivity>),
    Decision(Box<decision_task::DecisionTask>),
    ExclusiveGateway,
    ParallelGateway,
    InclusiveGateway,
    /// With its activation condition.
    ComplexGateway(Code),
    EventGateway,
    Subprocess(subprocess::Subprocess),
}

impl Kind {
    pub(crate) fn catch(&self) -> Option<&Catch> {
        match self {
            Self::EventStart(catch) | Self::Catch(catch) | Self::Boundary(catch) => Some(catch),
            Self::Start(start) => start.catch.as_ref(),
            _ => None,
        }
    }

    pub(crate) fn triggers(&self) -> &[Trigger] {
        self.catch().map_or(&[], |catch| &catch.triggers)
    }

    pub(crate) fn condition(&self) -> Option<&Code> {
        self.triggers().iter().find_map(|it| if let Trigger::Condition(it) = it { Some(it) } else { None })
    }

    pub(crate) fn catches_compensation(&self) -> bool {
        matches!(self.triggers(), [Trigger::Compensation])
    }

    /// It runs on something else of the tenant's.
    pub(crate) fn uses_library(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Decision(_))
    }

    pub(crate) fn thrown(&self) -> Option<&Throw> {
        if let Self::Throw(event) = self { Some(&event.throw) } else { None }
    }

    pub(crate) fn body(&self) -> Option<&Body> {
        match self {
            Self::Subprocess(subprocess) => Some(&subprocess.body),
            _ => None,
        }
    }

    pub(crate) fn is_event_subprocess(&self) -> bool {
        matches!(self, Self::Subprocess(subprocess) if subprocess.by_event)
    }
}

pub(crate) fn act<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&'a Flow>) -> Result<(), Failure> {
    match &path.node.kind {
        Kind::PassThrough | Kind::Boundary(_) | Kind::EventStart(_) => {
            run.pass(path);
            Ok(())
        }
        Kind::Start(event) => event.enter(run, path),
        Kind::Throw(event) => event.enter(run, path),
        Kind::Catch(catch) => catch_event::enter(run, path, catch),
        Kind::UserTask(task) => task.enter(run, path),
        Kind::Action(action) => service_task::enter(run, path, action),
        Kind::BotTask(task) => task.enter(run, path),
        Kind::Call(call) => call.enter(run, path),
        Kind::Decision(task) => task.enter(run, path),
        Kind::ComplexGateway(_) => complex_gateway::enter(run, path, via),
        Kind::ExclusiveGateway => exclusive_gateway::enter(run, path),
        Kind::ParallelGateway | Kind::InclusiveGateway => join::enter(run, path, via),
        Kind::EventGateway => event_gateway::enter(run, path),
        Kind::Subprocess(it) => it.enter(run, path),
    }
}
