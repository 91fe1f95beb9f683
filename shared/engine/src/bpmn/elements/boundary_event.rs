//! Timer and error events on the edge of an activity.

use super::timer::{self, Timer};
use super::{Kind, error};
use crate::bpmn::model::{Node, mismatch};
use crate::bpmn::read::{Element, Reader};
use crate::bpmn::run::{Path, Run};
use crate::bpmn::step::no_such_wait;
use crate::bpmn::tokens::{Token, TokenKind};
use crate::history::Ending;
use crate::{Failure, TokenId};

#[derive(Debug)]
pub(in crate::bpmn) enum BoundaryEvent {
    Timer {
        timer: Timer,
        interrupts: bool,
    },
    /// Always interrupts. It needs no token: a throw finds it in the model.
    Error {
        code: Option<String>,
    },
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let definition = reader.required_event_definition(element)?;
    let interrupts = element.boolean("cancelActivity").unwrap_or(true);
    Some(Kind::Boundary(match definition.tag() {
        "timerEventDefinition" => BoundaryEvent::Timer { timer: timer::read(reader, definition)?, interrupts },
        "errorEventDefinition" => BoundaryEvent::Error { code: error::read_caught(reader, definition) },
        _ => return reader.unsupported(definition),
    }))
}

/// Starts the timers of an activity that has just been opened as `host`.
pub(in crate::bpmn) fn arm<'a>(run: &mut Run<'a>, activity: &'a Node, host: TokenId) -> Result<(), Failure> {
    for node in run.model.boundaries(activity) {
        let Kind::Boundary(BoundaryEvent::Timer { timer, .. }) = &node.kind else { continue };
        let mut path = Path::new(node, host);
        if let Some(alarm) = timer.alarm(run, &mut path)? {
            run.open(path, TokenKind::BoundaryTimer(alarm))?;
        }
    }
    Ok(())
}

pub(in crate::bpmn) fn fire_timer(run: &mut Run, wait: TokenId) -> Result<(), Failure> {
    let Some(Token { element, parent: host, kind: TokenKind::BoundaryTimer(alarm), .. }) =
        run.close(wait, Ending::Completed)
    else {
        return Err(no_such_wait());
    };
    let node = run.model.node(&element)?;
    let Kind::Boundary(BoundaryEvent::Timer { interrupts, .. }) = node.kind else { return Err(mismatch(&element)) };
    if interrupts {
        return interrupt(run, host, node);
    }
    if let Some(next) = alarm.next(run.context.now, run.context.zone) {
        run.open(Path::new(node, host), TokenKind::BoundaryTimer(next))?;
    }
    let scope = run.state.tokens.get(host).ok_or_else(|| mismatch(&element))?.parent;
    run.enter(Path::new(node, scope), None)
}

/// Cancels `host` with all that is in it, and continues from its boundary event.
pub(super) fn interrupt<'a>(run: &mut Run<'a>, host: TokenId, boundary: &'a Node) -> Result<(), Failure> {
    let host = run.close(host, Ending::Cancelled).ok_or_else(|| mismatch(&boundary.id))?;
    run.enter(Path { node: boundary, scope: host.parent, locals: host.locals }, None)
}
