//! One file per kind of element that only BPMN has: how it is read, and what a token does there.

pub(crate) mod ad_hoc;
pub(crate) mod compensation;
pub(crate) mod complex_gateway;
pub(crate) mod conditional;
pub(crate) mod data_object;
pub(crate) mod event_gateway;
pub(crate) mod events;
pub(crate) mod exclusive_gateway;
pub(crate) mod inclusive_gateway;
pub(crate) mod join;
mod multi_instance;
pub(crate) mod repetition;
pub(crate) mod skip;
mod standard_loop;
pub(crate) mod start_event;
pub(crate) mod subprocess;
mod tasks;
pub(crate) mod throw_event;
pub(crate) mod throwing;

use self::throw_event::Throw;
use self::throwing::Thrown;
use super::flow::{self, Flow};
use crate::elements::{Kind, act, user_task};
use crate::job::Stage;
use crate::model::Node;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Failure, Variables};

/// `None` once an error has been reported.
type Read = for<'x> fn(&mut Reader<'x>, Element<'x>) -> Option<Kind>;

/// The elements that run, by XML name.
pub(crate) const READERS: [(&str, Read); 22] = [
    ("startEvent", start_event::read),
    ("endEvent", throw_event::read),
    ("intermediateCatchEvent", events::read_catch_event),
    ("intermediateThrowEvent", throw_event::read),
    ("boundaryEvent", events::read_boundary),
    ("task", |_, _| Some(Kind::PassThrough)),
    ("manualTask", |_, _| Some(Kind::PassThrough)),
    ("userTask", user_task::read),
    ("serviceTask", tasks::read_service),
    ("sendTask", tasks::read_service),
    ("businessRuleTask", tasks::read_service),
    ("receiveTask", events::read_receive_task),
    ("callActivity", tasks::read_call_activity),
    ("scriptTask", tasks::read_script),
    ("exclusiveGateway", |_, _| Some(Kind::ExclusiveGateway)),
    ("parallelGateway", |_, _| Some(Kind::ParallelGateway)),
    ("inclusiveGateway", |_, _| Some(Kind::InclusiveGateway)),
    ("complexGateway", complex_gateway::read),
    ("eventBasedGateway", event_gateway::read),
    ("subProcess", subprocess::read),
    ("transaction", subprocess::read),
    ("adHocSubProcess", ad_hoc::read),
];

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
