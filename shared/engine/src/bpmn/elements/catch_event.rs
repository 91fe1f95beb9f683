//! The intermediate catch event.

use super::catching::{self, Catch, Trigger};
use super::{Kind, conditional};
use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::schedule::Alarm;
use crate::tokens::TokenKind;

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let definition = reader.required_event_definition(element)?;
    if definition.tag() == "linkEventDefinition" {
        // A pair of link events is compiled to a sequence flow.
        return Some(Kind::PassThrough);
    }
    catching::read(reader, definition, true).map(Kind::Catch)
}

pub(super) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, catch: &Catch) -> Result<(), Failure> {
    let node = path.node;
    let Trigger::Timer(timer) = &catch.trigger else {
        let host = run.open(path, TokenKind::Listening)?;
        catching::arm(run, [node].into_iter(), host)?;
        return conditional::check_around(run, host);
    };
    // The token leaves at the first firing, so a cycle counts only once.
    let alarm = timer.alarm(run, &mut path)?;
    let alarm = alarm.ok_or_else(|| Failure::at(&node.id, "invalid_value", "o ciclo já terminou"))?;
    run.open(path, TokenKind::Timer(Alarm::once(alarm.due))).map(drop)
}
