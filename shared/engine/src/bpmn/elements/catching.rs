//! Events that listen on behalf of a token: on an activity's edge, at the start of an event subprocess, or
//! after an event-based gateway.

use esteira_expr::Expression;

use super::throwing::{self, Thrown};
use super::timer::{self, Timer};
use super::{Kind, conditional, shed_locals, subprocess};
use crate::bpmn::read::{Element, Reader};
use crate::history::Ending;
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::{ROOT, Token, TokenKind};
use crate::{Failure, TokenId};

#[derive(Debug)]
pub(crate) struct Catch {
    pub(crate) trigger: Trigger,
    pub(super) interrupts: bool,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Timer(Timer),
    Condition(Expression),
    /// Needs no token: a throw finds it in the model. With no code it catches all of its kind.
    Thrown(Thrown, Option<String>),
    /// Only points at its activity's handler.
    Compensation,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, definition: Element<'x>, interrupts: bool) -> Option<Catch> {
    let event = definition.parent().map(Element::tag).unwrap_or_default();
    let mut caught = |thrown| Trigger::Thrown(thrown, throwing::read_code(reader, definition, thrown));
    let trigger = match (definition.tag(), event) {
        ("errorEventDefinition", "boundaryEvent" | "startEvent") => caught(Thrown::Error),
        ("escalationEventDefinition", "boundaryEvent" | "startEvent") => caught(Thrown::Escalation),
        ("cancelEventDefinition", "boundaryEvent") => Trigger::Thrown(Thrown::Cancel, None),
        ("compensateEventDefinition", "boundaryEvent") => Trigger::Compensation,
        ("timerEventDefinition", _) => Trigger::Timer(timer::read(reader, definition)?),
        ("conditionalEventDefinition", _) => Trigger::Condition(conditional::read(reader, definition)?),
        _ => return reader.unsupported(definition),
    };
    let interrupts = interrupts || matches!(trigger, Trigger::Thrown(Thrown::Error | Thrown::Cancel, _));
    Some(Catch { trigger, interrupts })
}

pub(super) fn read_boundary<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let definition = reader.required_event_definition(element)?;
    read(reader, definition, element.boolean("cancelActivity").unwrap_or(true)).map(Kind::Boundary)
}

/// Starts listening for those of `events` that need a token.
pub(crate) fn arm<'a>(run: &mut Run<'a>, events: impl Iterator<Item = &'a Node>, host: TokenId) -> Result<(), Failure> {
    for node in events {
        let mut path = Path::new(node, host);
        let kind = match node.kind.catch().map(|catch| &catch.trigger) {
            Some(Trigger::Timer(timer)) => timer.alarm(run, &mut path)?.map(TokenKind::ArmedTimer),
            Some(Trigger::Condition(_)) => Some(TokenKind::Watch(false)),
            _ => None,
        };
        if let Some(kind) = kind {
            run.open(path, kind)?;
        }
    }
    Ok(())
}

pub(crate) fn fire_timer(run: &mut Run, wait: TokenId) -> Result<(), Failure> {
    let Some(Token { element, parent: host, kind: TokenKind::ArmedTimer(alarm), .. }) =
        run.close(wait, Ending::Completed)
    else {
        return Err(no_such_wait());
    };
    let node = run.model.node(&element)?;
    if node.kind.catch().is_some_and(|catch| !catch.interrupts)
        && let Some(next) = alarm.next(run.context.now, run.context.zone)
    {
        run.open(Path::new(node, host), TokenKind::ArmedTimer(next))?;
    }
    fire(run, host, node)
}

/// The event that `host` was listening for has happened.
pub(super) fn fire<'a>(run: &mut Run<'a>, host: TokenId, event: &'a Node) -> Result<(), Failure> {
    let lost = || mismatch(&event.id);
    match &event.kind {
        Kind::EventStart(catch) => subprocess::start_by_event(run, host, event, catch.interrupts),
        Kind::Boundary(Catch { interrupts: true, .. }) => {
            let Token { element, parent, mut locals, .. } = run.close(host, Ending::Cancelled).ok_or_else(lost)?;
            shed_locals(run.model.node(&element)?, &mut locals);
            run.enter(Path { node: event, scope: parent, locals }, None)
        }
        Kind::Boundary(_) => {
            let scope = run.state.tokens.get(host).map_or(ROOT, |host| host.parent);
            run.enter(Path::new(event, scope), None)
        }
        _ if run.state.tokens.get(host).is_some_and(|host| host.element == event.id) => run.complete(host),
        _ => {
            let gateway = run.close(host, Ending::Completed).ok_or_else(lost)?;
            let mut path = Path { node: event, scope: gateway.parent, locals: gateway.locals };
            run.notify(&mut path, &event.listeners.start)?;
            run.pass(path);
            Ok(())
        }
    }
}
