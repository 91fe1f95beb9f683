//! End events, intermediate throw events, and the send task that throws a message.

use super::compensation::{self, Compensate};
use super::throwing::{self, Thrown};
use super::{repetition, subprocess};
use crate::elements::Kind;
use crate::elements::mapping::{self, Mapping};
use crate::elements::named::{self, Name};
use crate::elements::signal::{self, Signal};
use crate::job::Stage;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::ROOT;
use crate::{Errand, Event, Failure};

#[derive(Debug)]
pub(crate) struct ThrowEvent {
    signals: Vec<Signal>,
    pub(crate) throw: Throw,
    /// The variables that go with what it throws.
    outputs: Vec<Mapping>,
}

/// What an event does besides throwing signals.
#[derive(Debug)]
pub(crate) enum Throw {
    Nothing,
    Message(Name),
    Error(String),
    Escalation(Option<String>),
    Compensation(Compensate),
    Cancel,
    Terminate(Extent),
}

/// What a terminate event ends.
#[derive(Debug)]
pub(crate) enum Extent {
    Scope,
    /// Every iteration of the nearest repeated subprocess.
    Repetition,
    /// The whole call tree.
    Everything,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let (signals, others): (Vec<_>, Vec<_>) =
        reader.event_definitions(element).into_iter().partition(|it| it.tag() == "signalEventDefinition");
    let throw = match others[..] {
        [] => Throw::Nothing,
        [definition] => read_throw(reader, element, definition)?,
        _ => {
            let cause = "além de sinais, um evento lança uma só coisa; use um evento para cada uma";
            return reader.error(element, "unsupported_construct", cause);
        }
    };
    let signals = signals.into_iter().map(|definition| signal::read(reader, definition)).collect::<Option<_>>()?;
    Some(Kind::Throw(ThrowEvent { signals, throw, outputs: mapping::read_all(reader, element, "out") }))
}

pub(super) fn read_send_task<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let throw = Throw::Message(named::message(reader, element)?);
    Some(Kind::Throw(ThrowEvent { signals: Vec::new(), throw, outputs: mapping::read_all(reader, element, "out") }))
}

fn read_throw<'x>(reader: &mut Reader<'x>, event: Element<'x>, definition: Element<'x>) -> Option<Throw> {
    Some(match (definition.tag(), event.tag() == "endEvent") {
        // A pair of link events is compiled to a sequence flow.
        ("linkEventDefinition", false) => Throw::Nothing,
        ("messageEventDefinition", _) => Throw::Message(named::message(reader, definition)?),
        ("escalationEventDefinition", _) => {
            Throw::Escalation(throwing::read_code(reader, definition, Thrown::Escalation))
        }
        ("compensateEventDefinition", _) => Throw::Compensation(compensation::read(definition)),
        ("errorEventDefinition", true) => Throw::Error(throwing::read_error(reader, definition)?),
        ("cancelEventDefinition", true) => Throw::Cancel,
        ("terminateEventDefinition", true) => {
            Throw::Terminate(match ["terminateAll", "terminateMultiInstance"].map(|it| reader.flag(definition, it)) {
                [true, _] => Extent::Everything,
                [_, true] => Extent::Repetition,
                _ => Extent::Scope,
            })
        }
        _ => return reader.unsupported_in(event, definition),
    })
}

impl ThrowEvent {
    pub(super) fn throws_signals(&self) -> bool {
        !self.signals.is_empty()
    }

    pub(crate) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (node, scope) = (path.node, path.scope);
        let variables = mapping::apply(run, &mut path, &self.outputs)?;
        let signals = self.signals.iter().map(|signal| signal.prepare(run, &mut path, &variables));
        let signals = signals.collect::<Result<Vec<_>, _>>()?;
        let mut end = |run: &mut Run<'a>| {
            run.record(&path);
            run.notify(&mut path, &node.listeners.end)
        };
        // A path that goes on is dropped again if whatever catches the throw interrupts it.
        match &self.throw {
            Throw::Nothing if node.tag == "endEvent" => end(run)?,
            Throw::Nothing => run.pass(path),
            Throw::Message(name) => {
                let message = Event { name: name.evaluate(run, &mut path)?, variables };
                run.defer(path, Stage::Errand(Errand::Message(message)))?;
            }
            Throw::Error(code) => {
                end(run)?;
                throwing::throw_error(run, node, scope, (code, None), variables)?;
            }
            Throw::Terminate(extent) => end(run).and_then(|()| extent.terminate(run, path))?,
            Throw::Escalation(code) => {
                run.pass(path);
                // Nobody has to catch.
                throwing::throw(run, scope, Thrown::Escalation, code.as_deref(), &variables)?;
            }
            Throw::Compensation(compensate) => compensate.enter(run, path)?,
            // The boundary event fires when the path leaves, which is after the handlers.
            Throw::Cancel => subprocess::sweep(run, scope).and_then(|()| Compensate::ALL.enter(run, path))?,
        }
        signals.into_iter().try_for_each(|signal| signal.send(run))
    }
}

impl Extent {
    fn terminate(&self, run: &mut Run, path: Path) -> Result<(), Failure> {
        let tokens = &run.state.tokens;
        match self {
            Self::Everything => run.complete(ROOT),
            Self::Scope => run.complete(path.scope),
            Self::Repetition => {
                let nearest = tokens.lineage(path.scope).map(|(id, _)| id).find(|id| tokens.is_loop(*id));
                match nearest {
                    Some(id) => repetition::finish(run, id),
                    None => run.complete(path.scope),
                }
            }
        }
    }
}
