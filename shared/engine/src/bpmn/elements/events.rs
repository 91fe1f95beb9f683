//! BPMN's catching events: what each can wait for, and where its path goes when that happens.

use super::throwing::{self, Thrown};
use super::{conditional, shed_locals, subprocess};
use crate::elements::catching::{Catch, Trigger};
use crate::elements::named::{self, Name};
use crate::elements::{Kind, timer, variable_listener};
use crate::history::Ending;
use crate::model::{Node, mismatch};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Channel, Failure, TokenId};

pub(super) fn read<'x>(reader: &mut Reader<'x>, event: Element<'x>, interrupts: bool) -> Option<Catch> {
    let definitions = reader.event_definitions(event);
    if definitions.is_empty() {
        let cause = "o evento não espera por nada que seja suportado; defina, por exemplo, um temporizador";
        return reader.error(event, "missing_event_definition", cause);
    }
    let count = |tag| definitions.iter().filter(|it| it.tag() == tag).count();
    let needs_all = event.boolean("parallelMultiple") == Some(true) && definitions.len() > 1;
    if count("conditionalEventDefinition") > 1 || count("variableListenerEventDefinition") > 1 {
        return reader.error(event, "unsupported_construct", "um evento aceita uma só condição e uma só variável");
    }
    let triggers = definitions.into_iter().map(|it| read_trigger(reader, event, it)).collect::<Option<Vec<_>>>()?;
    let is_thrown = |trigger: &Trigger| matches!(trigger, Trigger::Thrown(_) | Trigger::Compensation);
    if needs_all && triggers.iter().any(is_thrown) {
        let cause = "um evento múltiplo paralelo não espera por erros, escalações nem compensações";
        return reader.error(event, "unsupported_construct", cause);
    }
    let must_interrupt = |it: &Trigger| matches!(it, Trigger::Thrown(it) if it.thrown != Thrown::Escalation);
    let interrupts = interrupts || triggers.iter().any(must_interrupt);
    Some(Catch { needs_all, ..Catch::of(reader, event, triggers, interrupts) })
}

fn read_trigger<'x>(reader: &mut Reader<'x>, event: Element<'x>, definition: Element<'x>) -> Option<Trigger> {
    let catches_throws = event.tag() == "boundaryEvent" || event.parent().is_some_and(Element::is_event_subprocess);
    let catches_throws = catches_throws && event.tag() != "intermediateCatchEvent";
    let is_in_the_process = event.parent().and_then(Element::parent).is_some_and(|it| it.tag() == "process");
    let mut caught = |thrown| Trigger::Thrown(throwing::read_catcher(reader, definition, thrown));
    Some(match (definition.tag(), event.tag()) {
        ("errorEventDefinition", _) if catches_throws => caught(Thrown::Error),
        ("escalationEventDefinition", _) if catches_throws => caught(Thrown::Escalation),
        ("cancelEventDefinition", "boundaryEvent") => caught(Thrown::Cancel),
        ("compensateEventDefinition", "boundaryEvent") => Trigger::Compensation,
        ("compensateEventDefinition", _) if catches_throws && !is_in_the_process => Trigger::Compensation,
        ("timerEventDefinition", _) => Trigger::Timer(timer::read(reader, definition)?),
        ("conditionalEventDefinition", _) => Trigger::Condition(conditional::read(reader, definition)?),
        ("messageEventDefinition", _) => Trigger::Named(named::message(reader, definition)?),
        ("signalEventDefinition", _) => Trigger::Named(named::signal(reader, definition)?),
        ("variableListenerEventDefinition", _) => {
            let (name, kind) = (definition.attribute("variableName"), definition.attribute("variableChangeType"));
            Trigger::Variable(variable_listener::read(reader, definition, name, kind)?)
        }
        _ => return reader.unsupported_in(event, definition),
    })
}

pub(super) fn read_boundary<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    read(reader, element, element.boolean("cancelActivity").unwrap_or(true)).map(Kind::Boundary)
}

pub(super) fn read_catch_event<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if reader.event_definitions(element).first().is_some_and(|it| it.tag() == "linkEventDefinition") {
        // A pair of link events is compiled to a sequence flow.
        return Some(Kind::PassThrough);
    }
    read(reader, element, true).map(Kind::Catch)
}

pub(super) fn read_receive_task<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let name = if element.attribute("messageRef").is_some() { named::message(reader, element)?.text } else { None };
    let trigger = Trigger::Named(Name { channel: Channel::Receive, text: name });
    Some(Kind::Catch(Catch::of(reader, element, vec![trigger], true)))
}

/// Takes the path of an event that `host` was listening for.
pub(crate) fn fire<'a>(run: &mut Run<'a>, host: TokenId, event: &'a Node) -> Result<(), Failure> {
    let lost = || mismatch(&event.id);
    match &event.kind {
        Kind::EventStart(catch) => subprocess::start_by_event(run, host, event, catch.interrupts),
        Kind::Boundary(Catch { interrupts: true, .. }) => {
            let activity = run.node_at(host)?;
            let mut token = run.close(host, Ending::Cancelled).ok_or_else(lost)?;
            shed_locals(activity, &mut token.locals);
            run.enter(Path { node: event, scope: token.parent, locals: token.locals }, None)
        }
        Kind::Boundary(_) => run.enter(Path::new(event, run.state.tokens.parent(host)), None),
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
