//! One file per kind of element: how it is read, and what a token does there.

mod aggregation;
pub(crate) mod bot_task;
mod catch_event;
pub(crate) mod catching;
pub(crate) mod compensation;
pub(crate) mod conditional;
pub(crate) mod data_object;
mod event_gateway;
pub(crate) mod exclusive_gateway;
pub(crate) mod inclusive_gateway;
mod join;
pub(crate) mod listeners;
mod mapping;
mod multi_instance;
pub(crate) mod repetition;
mod script_task;
mod service_task;
pub(crate) mod skip;
mod standard_loop;
mod start_event;
pub(crate) mod subprocess;
pub(crate) mod throw_event;
pub(crate) mod throwing;
mod timer;
pub(crate) mod user_task;

use self::catching::Catch;
use self::throw_event::Throw;
use self::throwing::Thrown;
use super::flow::{self, Flow};
use super::read::{Element, Reader};
use crate::model::{Body, Node};
use crate::run::{Path, Run};
use crate::{Failure, Variables};

#[derive(Debug)]
pub(crate) enum Kind {
    Start(start_event::StartEvent),
    /// The start of an event subprocess.
    EventStart(Catch),
    Catch(Catch),
    Boundary(Catch),
    Throw(Throw),
    /// A plain or manual task, a link event, or a throw event with no definition.
    PassThrough,
    UserTask(Box<user_task::UserTaskModel>),
    ServiceTask(service_task::ServiceTask),
    BotTask(Box<bot_task::BotTask>),
    ExclusiveGateway,
    ParallelGateway,
    InclusiveGateway,
    EventGateway,
    Subprocess(subprocess::Subprocess),
}

impl Kind {
    pub(crate) fn catch(&self) -> Option<&Catch> {
        match self {
            Self::EventStart(catch) | Self::Catch(catch) | Self::Boundary(catch) => Some(catch),
            _ => None,
        }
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
pub(crate) const READERS: [(&str, Read); 16] = [
    ("startEvent", start_event::read),
    ("endEvent", throw_event::read),
    ("intermediateCatchEvent", catch_event::read),
    ("intermediateThrowEvent", throw_event::read),
    ("boundaryEvent", catching::read_boundary),
    ("task", |_, _| Some(Kind::PassThrough)),
    ("manualTask", |_, _| Some(Kind::PassThrough)),
    ("userTask", user_task::read),
    ("serviceTask", service_task::read),
    ("scriptTask", script_task::read),
    ("exclusiveGateway", |_, _| Some(Kind::ExclusiveGateway)),
    ("parallelGateway", |_, _| Some(Kind::ParallelGateway)),
    ("inclusiveGateway", |_, _| Some(Kind::InclusiveGateway)),
    ("eventBasedGateway", event_gateway::read),
    ("subProcess", subprocess::read),
    ("transaction", subprocess::read),
];

/// A token arrives at an element, or at one iteration of it.
pub(crate) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    let node = path.node;
    if let Some(flow) = via {
        flow.listeners.iter().try_for_each(|listener| run.evaluate_for(&flow.id, &mut path, listener).map(drop))?;
    }
    run.notify(&mut path, &node.listeners.start)?;
    if let Some(repetition) = node.repetition.as_ref().filter(|_| !run.is_iteration(&path)) {
        return repetition.enter(run, path);
    }
    if let Some(expression) = &node.skip
        && skip::decide(run, &node.id, &mut path, expression)? == Some(true)
    {
        run.pass(path);
        return Ok(());
    }
    match &node.kind {
        Kind::PassThrough | Kind::Boundary(_) | Kind::EventStart(_) => {
            run.pass(path);
            Ok(())
        }
        Kind::Start(event) => {
            event.enter(run, path);
            Ok(())
        }
        Kind::Throw(event) => event.enter(run, path),
        Kind::Catch(catch) => catch_event::enter(run, path, catch),
        Kind::UserTask(task) => task.enter(run, path),
        Kind::ServiceTask(task) => task.enter(run, path),
        Kind::BotTask(task) => task.enter(run, path),
        Kind::ExclusiveGateway => exclusive_gateway::enter(run, path),
        Kind::ParallelGateway | Kind::InclusiveGateway => join::enter(run, path, via),
        Kind::EventGateway => event_gateway::enter(run, path),
        Kind::Subprocess(it) => subprocess::open(run, path, &it.body, &run.model.nodes[it.body.start]),
    }
}

/// An element, or one iteration of it, has completed.
pub(crate) fn leave<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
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
    if let Kind::Throw(Throw::Cancel) = node.kind {
        return throwing::throw(run, path.scope, Thrown::Cancel, None).map(drop);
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
