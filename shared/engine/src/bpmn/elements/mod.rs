//! One file per kind of element: how it is read, and what a token does there.

pub(super) mod bot_task;
pub(super) mod boundary_event;
mod end_event;
mod error;
mod intermediate_event;
mod parallel_gateway;
mod service_task;
mod start_event;
pub(super) mod subprocess;
mod timer;
mod user_task;

use super::flow::Flow;
use super::read::{Element, Reader};
use super::run::{Path, Run};
use crate::Failure;

#[derive(Debug)]
pub(super) enum Kind {
    Start(start_event::StartEvent),
    End(end_event::EndEvent),
    /// A plain or manual task, or a throw event with no definition.
    PassThrough,
    TimerCatch(timer::Timer),
    Boundary(boundary_event::BoundaryEvent),
    UserTask(Box<user_task::UserTaskModel>),
    ServiceTask(service_task::ServiceTask),
    BotTask(Box<bot_task::BotTask>),
    ExclusiveGateway,
    ParallelGateway,
    Subprocess(subprocess::Subprocess),
}

/// `None` once an error has been reported.
type Read = for<'x> fn(&mut Reader<'x>, Element<'x>) -> Option<Kind>;

/// The elements that run, by XML name.
pub(super) const READERS: [(&str, Read); 12] = [
    ("startEvent", start_event::read),
    ("endEvent", end_event::read),
    ("intermediateCatchEvent", intermediate_event::read_catch),
    ("intermediateThrowEvent", intermediate_event::read_throw),
    ("boundaryEvent", boundary_event::read),
    ("task", |_, _| Some(Kind::PassThrough)),
    ("manualTask", |_, _| Some(Kind::PassThrough)),
    ("userTask", user_task::read),
    ("serviceTask", service_task::read),
    ("exclusiveGateway", |_, _| Some(Kind::ExclusiveGateway)),
    ("parallelGateway", |_, _| Some(Kind::ParallelGateway)),
    ("subProcess", subprocess::read),
];

pub(super) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    match &path.node.kind {
        Kind::PassThrough | Kind::Boundary(_) | Kind::ExclusiveGateway => {
            run.pass(path);
            Ok(())
        }
        Kind::Start(event) => {
            event.enter(run, path);
            Ok(())
        }
        Kind::End(event) => event.enter(run, path),
        Kind::TimerCatch(timer) => intermediate_event::await_timer(run, path, timer),
        Kind::UserTask(task) => task.enter(run, path),
        Kind::ServiceTask(task) => task.enter(run, path),
        Kind::BotTask(task) => task.enter(run, path),
        Kind::ParallelGateway => parallel_gateway::enter(run, path, via),
        Kind::Subprocess(subprocess) => subprocess.enter(run, path),
    }
}
