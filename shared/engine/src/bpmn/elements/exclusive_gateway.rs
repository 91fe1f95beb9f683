//! The exclusive gateway. As in Flowable it chooses on arrival, a turn earlier than other elements do.

use crate::Failure;
use crate::bpmn::flow::{self, Flow};
use crate::run::{Path, Run};

pub(super) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
    run.history.pass(&path.node.id);
    if let Some((flow, _)) = flow::choose(run, &mut path)? {
        run.take(path, flow);
    }
    Ok(())
}

pub(crate) fn leave<'a>(run: &mut Run<'a>, mut path: Path<'a>, flow: &'a Flow) -> Result<(), Failure> {
    let gateway = path.node;
    run.notify(&mut path, &gateway.listeners.end)?;
    flow::follow(run, path, flow)
}
