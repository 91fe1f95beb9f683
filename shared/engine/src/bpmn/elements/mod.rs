//! One file per kind of element: how it is read, and what a token does there.

pub(crate) mod ad_hoc;
mod aggregation;
pub(crate) mod bot_task;
pub(crate) mod call_activity;
mod catch_event;
pub(crate) mod catching;
pub(crate) mod compensation;
mod complex_gateway;
pub(crate) mod conditional;
pub(crate) mod connector;
pub(crate) mod data_object;
mod event_gateway;
pub(crate) mod exclusive_gateway;
pub(crate) mod inclusive_gateway;
mod join;
pub(crate) mod listeners;
mod mapping;
mod multi_instance;
mod named;
pub(crate) mod repetition;
mod script_task;
mod service_task;
pub(crate) mod signal;
pub(crate) mod skip;
mod standard_loop;
pub(crate) mod start_event;
pub(crate) mod subprocess;
pub(crate) mod throw_event;
pub(crate) mod throwing;
mod timer;
pub(crate) mod user_task;
pub(crate) mod variable_listener;

use self::catching::{Catch, Trigger};
use self::throw_event::{Throw, ThrowEvent};
use self::throwing::Thrown;
use super::flow::{self, Flow};
use super::read::{Element, Reader};
use crate::code::{Action, Code};
use crate::job::Stage;
use crate::model::{Body, Node};
use crate::run::{Path, Run};
use crate::{Failure, Variables};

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

    pub(crate) fn is_compensation_boundary(&self) -> bool {
        matches!(self.triggers(), [Trigger::Compensation])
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

/// `None` once an error has been reported.
type Read = for<'x> fn(&mut Reader<'x>, Element<'x>) -> Option<Kind>;

/// The elements that run, by XML name.
pub(crate) const READERS: [(&str, Read); 22] = [
    ("startEvent", start_event::read),
    ("endEvent", throw_event::read),
    ("intermediateCatchEvent", catch_event::read),
    ("intermediateThrowEvent", throw_event::read),
    ("boundaryEvent", catching::read_boundary),
    ("task", |_, _| Some(Kind::PassThrough)),
    ("manualTask", |_, _| Some(Kind::PassThrough)),
    ("userTask", user_task::read),
    ("serviceTask", service_task::read),
    ("sendTask", service_task::read),
    ("businessRuleTask", service_task::read),
    ("receiveTask", catch_event::read_receive_task),
    ("callActivity", call_activity::read),
    ("scriptTask", script_task::read),
    ("exclusiveGateway", |_, _| Some(Kind::ExclusiveGateway)),
    ("parallelGateway", |_, _| Some(Kind::ParallelGateway)),
    ("inclusiveGateway", |_, _| Some(Kind::InclusiveGateway)),
    ("complexGateway", complex_gateway::read),
    ("eventBasedGateway", event_gateway::read),
    ("subProcess", subprocess::read),
    ("transaction", subprocess::read),
    ("adHocSubProcess", ad_hoc::read),
];

/// A call activity that names a global task is that task.
fn read_global_task<'x>(reader: &mut Reader<'x>, task: Element<'x>) -> Option<Kind> {
    let kind = match task.tag() {
        "globalScriptTask" => script_task::read(reader, task),
        "globalUserTask" => user_task::read(reader, task),
        "globalTask" | "globalManualTask" => Some(Kind::PassThrough),
        _ => reader.unsupported(task),
    };
    reader.report_leftovers(task);
    kind
}

/// A token arrives at an element, or at one iteration of it.
pub(crate) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, via: Option<&'a Flow>) -> Result<(), Failure> {
    let node = path.node;
    if let Some(flow) = via {
        flow.listeners.iter().try_for_each(|listener| listener.run(run, &flow.id, &mut path))?;
        if node.quantities.start > 1 && !join::completes_quantity(run, &path)? {
            return Ok(());
        }
    }
    if node.jobs.before {
        return run.defer(path, Stage::Enter(via.map(|flow| flow.id.clone())));
    }
    begin(run, path, via)
}

pub(crate) fn begin<'a>(run: &mut Run<'a>, mut path: Path<'a>, via: Option<&'a Flow>) -> Result<(), Failure> {
    let node = path.node;
    if let Err(failure) = run.notify(&mut path, &node.listeners.start) {
        return throwing::throw_from_script(run, path, failure);
    }
    if let Some(repetition) = node.repetition.as_ref().filter(|_| !run.is_iteration(&path)) {
        return repetition.enter(run, path);
    }
    if let Some(expression) = &node.skip
        && skip::decide(run, &node.id, &mut path, expression)? == Some(true)
    {
        run.pass(path);
        return Ok(());
    }
    if matches!(&node.kind, Kind::Throw(event) if event.throws_signals()) {
        // A sibling that reaches its catch in this same turn is then listening.
        run.act_next_turn(path);
        return Ok(());
    }
    act(run, path, via)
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
        Kind::ComplexGateway(_) => complex_gateway::enter(run, path, via),
        Kind::ExclusiveGateway => exclusive_gateway::enter(run, path),
        Kind::ParallelGateway | Kind::InclusiveGateway => join::enter(run, path, via),
        Kind::EventGateway => event_gateway::enter(run, path),
        Kind::Subprocess(it) => it.enter(run, path),
    }
}

/// An element, or one iteration of it, has completed.
pub(crate) fn leave<'a>(run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
    if path.node.jobs.after && !run.is_iteration(&path) { run.defer(path, Stage::Leave) } else { depart(run, path) }
}

pub(crate) fn depart<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
    let node = path.node;
    run.notify(&mut path, &node.listeners.end)?;
    match &node.repetition {
        Some(repetition) if run.is_iteration(&path) => {
            compensation::record(run, &path)?;
            return repetition.end_iteration(run, path);
        }
        Some(_) => {}
        None => compensation::record(run, &path)?,
    }
    if let Some(Throw::Cancel) = node.kind.thrown() {
        return throwing::throw(run, path.scope, Thrown::Cancel, None, &Variables::new()).map(drop);
    }
    if ad_hoc::is_ended_by(run, &mut path)? {
        return Ok(());
    }
    shed_locals(node, &mut path.locals);
    flow::leave(run, path)
}

/// Drops the variables that an activity declared, which must not follow the path out of it.
fn shed_locals(activity: &Node, locals: &mut Variables) {
    if activity.repetition.is_some() {
        locals.retain(|name, _| !multi_instance::TOTALS.contains(&name.as_str()));
    } else if let Some(body) = activity.kind.body() {
        locals.retain(|name, _| !body.data.initial.contains_key(name));
    }
}
