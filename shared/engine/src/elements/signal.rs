//! Signals. One that is thrown reaches its own call tree in the same step, and the others through the service.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Kind;
use super::catching;
use super::named::{self, Name};
use crate::job::Stage;
use crate::model::Node;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::variables::weight;
use crate::{Channel, Effect, Event, Failure, Subscription, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct Signal {
    pub(crate) name: Name,
    pub(crate) is_async: bool,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<Signal> {
    Some(Signal { is_async: reader.flag(definition, "async"), name: named::signal(reader, definition)? })
}

/// A signal on its way, whose thrower may be gone by the time that it arrives.
pub(crate) struct Sending {
    event: Event,
    /// Set when it stays in that instance.
    within: Option<TokenId>,
    is_async: bool,
}

impl Signal {
    pub(crate) fn prepare<'a>(
        &self,
        run: &mut Run<'a>,
        path: &mut Path<'a>,
        variables: &Variables,
    ) -> Result<Sending, Failure> {
        run.spend(path.node, size_of::<Effect>() + weight(variables))?;
        let event = Event { name: self.name.evaluate(run, path)?, variables: variables.clone() };
        let within = (self.name.channel == Channel::OwnSignal).then(|| run.state.tokens.instance_of(path.scope));
        Ok(Sending { event, within, is_async: self.is_async })
    }
}

impl Sending {
    pub(crate) fn send(self, run: &mut Run) -> Result<(), Failure> {
        deliver(run, &self.event, self.is_async, |instance, subscription| match self.within {
            Some(own) => own == instance && matches!(subscription.channel, Channel::Signal | Channel::OwnSignal),
            None => subscription.channel == Channel::Signal,
        })?;
        if self.within.is_none() {
            run.effects.push(Effect::Broadcast(self.event));
        }
        Ok(())
    }
}

/// A signal from outside the call tree.
pub(crate) fn receive(run: &mut Run, signal: &Event, sent: Timestamp, deferred: bool) -> Result<(), Failure> {
    // What this step starts to listen for must not miss a signal that was sent just after this one.
    run.as_of = sent;
    deliver(run, signal, deferred, |_, subscription| subscription.hears(&signal.name, sent))
}

fn deliver(
    run: &mut Run,
    signal: &Event,
    deferred: bool,
    hears: impl Fn(TokenId, &Subscription) -> bool,
) -> Result<(), Failure> {
    let listeners: Vec<_> = run.state.tokens.subscribed_to(&signal.name).collect();
    for id in listeners {
        // An earlier one may have interrupted it.
        let Some(token) = run.state.tokens.get(id) else { continue };
        let (node, is_meant) = (run.node_of(token)?, token.subscription().is_some_and(|it| hears(token.instance, it)));
        let host = token.parent;
        run.spend(node, size_of::<TokenId>() + if is_meant { weight(&signal.variables) } else { 0 })?;
        if !is_meant {
            continue;
        }
        let scope = if matches!(node.kind, Kind::EventStart(_)) { host } else { run.state.tokens.parent(host) };
        if let Some(earlier) = pending(run, scope, node, id)? {
            earlier.later.push_back(signal.variables.clone());
        } else if deferred {
            let delivery = Delivery { to: id, name: signal.name.clone(), later: VecDeque::new() };
            run.defer(Path { node, scope, locals: signal.variables.clone() }, Stage::Deliver(delivery))?;
        } else {
            catching::happen(run, id, signal.variables.clone())?;
        }
    }
    Ok(())
}

/// A signal that a job delivers. The job keeps its listener's scope open, and later signals wait behind it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Delivery {
    to: TokenId,
    name: Arc<str>,
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    later: VecDeque<Variables>,
}

fn pending<'r>(
    run: &'r mut Run,
    scope: TokenId,
    event: &Node,
    listener: TokenId,
) -> Result<Option<&'r mut Delivery>, Failure> {
    let tokens = &run.state.tokens;
    let is_pending = |id: &TokenId| {
        tokens.get(*id).is_some_and(|token| match &token.kind {
            TokenKind::Job(job) if token.element == event.id => {
                matches!(&job.stage, Stage::Deliver(it) if it.to == listener || tokens.get(it.to).is_none())
            }
            _ => false,
        })
    };
    let mut seen = 0;
    let found = tokens.work(scope).inspect(|_| seen += 1).find(is_pending);
    run.spend(event, seen)?;
    let Some(TokenKind::Job(job)) = found.and_then(|id| run.state.tokens.get_mut(id)).map(|token| &mut token.kind)
    else {
        return Ok(None);
    };
    Ok(if let Stage::Deliver(delivery) = &mut job.stage { Some(delivery) } else { None })
}

impl Delivery {
    /// Its listener may since have given way to another at the same element, as in a loop, or to none.
    pub(crate) fn make<'a>(mut self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        let (Path { node, scope, locals }, tokens) = (path, &run.state.tokens);
        let is_alike = |id: &TokenId| {
            let is_near = tokens.lineage(*id).take(2).any(|(_, it)| it.parent == scope);
            is_near && tokens.get(*id).is_some_and(|it| it.element == node.id)
        };
        let listener = [self.to].into_iter().chain(tokens.subscribed_to(&self.name)).find(is_alike);
        if let Some(locals) = self.later.pop_front() {
            run.defer(Path { node, scope, locals }, Stage::Deliver(self))?;
        }
        listener.map(|listener| catching::happen(run, listener, locals)).transpose()?;
        run.look_at(scope)
    }
}
