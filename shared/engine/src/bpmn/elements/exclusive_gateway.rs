//! The exclusive gateway. As in Flowable it chooses on arrival, a turn earlier than other elements do.

use crate::Failure;
use crate::bpmn::flow::{self, Flow};
use crate::job::Stage;
use crate::run::{Path, Run};

pub(crate) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
    run.record(&path);
    match flow::choose(run, &mut path)? {
        Some((flow, _)) if path.node.jobs.after => run.defer(path, Stage::Take(flow.id.clone()))?,
        Some((flow, _)) => run.take(path, flow),
        None => {}
    }
    Ok(())
}

pub(crate) fn leave<'a>(run: &mut Run<'a>, mut path: Path<'a>, flow: &'a Flow) -> Result<(), Failure> {
    let gateway = path.node;
    run.notify(&mut path, &gateway.listeners.end)?;
    flow::follow(run, path, flow)
}
