//! The intermediate catch event and the receive task.

use super::catching::{self, Catch, Trigger};
use super::named::{self, Name};
use super::{Kind, conditional};
use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::schedule::Alarm;
use crate::tokens::TokenKind;
use crate::{Channel, Failure};

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if reader.event_definitions(element).first().is_some_and(|it| it.tag() == "linkEventDefinition") {
        // A pair of link events is compiled to a sequence flow.
        return Some(Kind::PassThrough);
    }
    catching::read(reader, element, true).map(Kind::Catch)
}

pub(super) fn read_receive_task<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let name = if element.attribute("messageRef").is_some() { named::message(reader, element)?.text } else { None };
    let trigger = Trigger::Named(Name { channel: Channel::Receive, text: name });
    Some(Kind::Catch(Catch::of(reader, element, vec![trigger], true)))
}

pub(super) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, catch: &Catch) -> Result<(), Failure> {
    let node = path.node;
    let [Trigger::Timer(timer)] = &catch.triggers[..] else {
        let host = run.open(path, TokenKind::Listening)?;
        catching::arm(run, [node].into_iter(), host)?;
        return conditional::check_around(run, host);
    };
    // The token leaves at the first firing, so a cycle counts only once.
    let alarm = timer.alarm(run, &mut path)?;
    let alarm = alarm.ok_or_else(|| Failure::at(&node.id, "invalid_value", "o ciclo já terminou"))?;
    run.open(path, TokenKind::Timer(Alarm::once(alarm.due))).map(drop)
}
