//! Events in the middle of a flow: the timer that is waited for, and the throw that only marks a milestone.

use super::Kind;
use super::timer::{self, Timer};
use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::bpmn::run::{Path, Run};
use crate::bpmn::tokens::TokenKind;
use crate::schedule::Alarm;

pub(super) fn read_catch<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let definition = reader.required_event_definition(element)?;
    match definition.tag() {
        "timerEventDefinition" => timer::read(reader, definition).map(Kind::TimerCatch),
        _ => reader.unsupported(definition),
    }
}

pub(super) fn read_throw<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    match reader.event_definition(element) {
        Some(definition) => reader.unsupported(definition),
        None => Some(Kind::PassThrough),
    }
}

/// The token leaves at the first firing, so a cycle counts only once.
pub(super) fn await_timer<'a>(run: &mut Run<'a>, mut path: Path<'a>, timer: &Timer) -> Result<(), Failure> {
    let alarm = timer.alarm(run, &mut path)?;
    let alarm = alarm.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "o ciclo já terminou"))?;
    run.open(path, TokenKind::Timer(Alarm::once(alarm.due))).map(drop)
}
