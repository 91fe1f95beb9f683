//! Events that listen on behalf of a token: on an activity's edge, at the start of an event subprocess, or
//! after an event-based gateway.

use super::mapping::{self, Mapping};
use super::named::{self, Name};
use super::throwing::{self, Catcher, Thrown};
use super::timer::{self, Timer};
use super::variable_listener::{self, VariableListener};
use super::{Kind, conditional, shed_locals, subprocess};
use crate::bpmn::read::{Element, Reader};
use crate::code::Code;
use crate::history::Ending;
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::TokenKind;
use crate::{Failure, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct Catch {
    pub(crate) triggers: Vec<Trigger>,
    /// It waits for every trigger, and not for the first.
    pub(super) needs_all: bool,
    pub(super) interrupts: bool,
    /// What it keeps of the variables that come with the event.
    pub(super) inputs: Vec<Mapping>,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Timer(Timer),
    Condition(Code),
    /// A message or a signal.
    Named(Name),
    Variable(VariableListener),
    /// Needs no token: a throw finds it in the model.
    Thrown(Catcher),
    /// Only points at its activity's handler.
    Compensation,
}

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
    let mut caught = |thrown| Trigger::Thrown(throwing::read_catcher(reader, definition, thrown));
    Some(match (definition.tag(), event.tag()) {
        ("errorEventDefinition", _) if catches_throws => caught(Thrown::Error),
        ("escalationEventDefinition", _) if catches_throws => caught(Thrown::Escalation),
        ("cancelEventDefinition", "boundaryEvent") => caught(Thrown::Cancel),
        ("compensateEventDefinition", "boundaryEvent") => Trigger::Compensation,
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

impl Catch {
    pub(crate) fn of<'x>(reader: &mut Reader<'x>, at: Element<'x>, triggers: Vec<Trigger>, interrupts: bool) -> Self {
        Self { triggers, needs_all: false, interrupts, inputs: mapping::read_all(reader, at, "in") }
    }

    /// The variables that the event's mappings make of `payload`, or `None` if it has none.
    pub(super) fn map<'a>(
        &self,
        run: &mut Run<'a>,
        path: Path<'a>,
        payload: &Variables,
    ) -> Result<Option<Variables>, Failure> {
        if self.inputs.is_empty() {
            return Ok(None);
        }
        mapping::apply_to(run, path, payload.clone(), &self.inputs).map(Some)
    }
}

/// Starts listening for those triggers of `events` that need a token.
pub(crate) fn arm<'a>(run: &mut Run<'a>, events: impl Iterator<Item = &'a Node>, host: TokenId) -> Result<(), Failure> {
    for (node, trigger) in events.flat_map(|node| node.kind.triggers().iter().map(move |trigger| (node, trigger))) {
        let mut path = Path::new(node, host);
        let kind = match trigger {
            Trigger::Timer(timer) => timer.alarm(run, &mut path)?.map(TokenKind::ArmedTimer),
            Trigger::Condition(_) => Some(TokenKind::Watch(false)),
            Trigger::Named(name) => Some(TokenKind::Subscription(name.subscribe(run, &mut path)?.into())),
            Trigger::Variable(_) => Some(TokenKind::VariableWatch),
            Trigger::Thrown(_) | Trigger::Compensation => None,
        };
        if let Some(kind) = kind {
            run.open(path, kind)?;
        }
    }
    Ok(())
}

/// What one listening token waits for has happened, and has brought `payload`.
pub(crate) fn happen(run: &mut Run, listener: TokenId, payload: Variables) -> Result<(), Failure> {
    let (node, host) = (run.node_at(listener)?, run.state.tokens.parent(listener));
    let catch = node.kind.catch().ok_or_else(no_such_wait)?;
    let variables = catch.map(run, Path::new(node, host), &payload)?.unwrap_or(payload);
    run.receive(host, variables)?;
    if catch.needs_all {
        run.close(listener, Ending::Completed);
        let tokens = &run.state.tokens;
        if tokens.listeners(host).any(|id| tokens.get(id).is_some_and(|other| other.element == node.id)) {
            return Ok(());
        }
        arm(run, [node].into_iter().filter(|_| !catch.interrupts), host)?;
    } else if let Some(TokenKind::ArmedTimer(alarm)) = run.state.tokens.get(listener).map(|token| &token.kind) {
        let next = alarm.next(run.context.now, run.context.zone).filter(|_| !catch.interrupts);
        run.close(listener, Ending::Completed);
        next.map(|next| run.open(Path::new(node, host), TokenKind::ArmedTimer(next))).transpose()?;
    }
    fire(run, host, node)
}

/// Takes the path of an event that `host` was listening for.
pub(super) fn fire<'a>(run: &mut Run<'a>, host: TokenId, event: &'a Node) -> Result<(), Failure> {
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
