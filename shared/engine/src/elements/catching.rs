//! Events that listen on behalf of a token: on an activity's edge, at the start of an event subprocess, after an
//! event-based gateway, or for a case's event listener.

use super::mapping::{self, Mapping};
use super::named::Name;
use super::timer::Timer;
use super::variable_listener::VariableListener;
use crate::bpmn::elements::events::fire;
use crate::bpmn::elements::throwing::Catcher;
use crate::code::Code;
use crate::history::Ending;
use crate::model::Node;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::TokenKind;
use crate::{Failure, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct Catch {
    pub(crate) triggers: Vec<Trigger>,
    /// It waits for every trigger, and not for the first.
    pub(crate) needs_all: bool,
    pub(crate) interrupts: bool,
    /// What it keeps of the variables that come with the event.
    pub(crate) inputs: Vec<Mapping>,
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
    /// Only points at its activity's handler, or marks an event subprocess as one.
    Compensation,
}

impl Catch {
    pub(crate) fn of<'x>(reader: &mut Reader<'x>, at: Element<'x>, triggers: Vec<Trigger>, interrupts: bool) -> Self {
        Self { triggers, needs_all: false, interrupts, inputs: mapping::read_all(reader, at, "in") }
    }

    /// The variables that the event's mappings make of `payload`, or `None` if it has none.
    pub(crate) fn map<'a>(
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
