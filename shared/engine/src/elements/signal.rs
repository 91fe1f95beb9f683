//! Signals. One that is thrown reaches its own call tree in the same step, and the others through the service.

use jiff::Timestamp;

use super::catching;
use super::named::{self, Name};
use crate::job::Stage;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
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
        run.spend(node, size_of::<TokenId>() + if is_meant { weight(&signal.variables) } else { 0 })?;
        if is_meant && deferred {
            run.defer(Path { node, scope: id, locals: signal.variables.clone() }, Stage::Deliver)?;
        } else if is_meant {
            catching::happen(run, id, signal.variables.clone())?;
        }
    }
    Ok(())
}
