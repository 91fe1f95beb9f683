//! End events and intermediate throw events.

use super::compensation::{self, Compensate};
use super::throwing::{self, Thrown};
use super::{Kind, repetition, subprocess};
use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::ROOT;

#[derive(Debug)]
pub(crate) enum Throw {
    /// A plain end event.
    End,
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
    Instance,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let is_end = element.tag() == "endEvent";
    let Some(definition) = reader.event_definition(element) else {
        return Some(if is_end { Kind::Throw(Throw::End) } else { Kind::PassThrough });
    };
    Some(Kind::Throw(match (definition.tag(), is_end) {
        ("linkEventDefinition", false) => return Some(Kind::PassThrough),
        ("escalationEventDefinition", _) => {
            Throw::Escalation(throwing::read_code(reader, definition, Thrown::Escalation))
        }
        ("compensateEventDefinition", _) => Throw::Compensation(compensation::read(definition)),
        ("errorEventDefinition", true) => Throw::Error(throwing::read_error(reader, definition)?),
        ("cancelEventDefinition", true) => Throw::Cancel,
        ("terminateEventDefinition", true) => {
            Throw::Terminate(match ["terminateAll", "terminateMultiInstance"].map(|it| reader.flag(definition, it)) {
                [true, _] => Extent::Instance,
                [_, true] => Extent::Repetition,
                _ => Extent::Scope,
            })
        }
        _ => return reader.unsupported(definition),
    }))
}

impl Throw {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (node, scope) = (path.node, path.scope);
        let mut end = |run: &mut Run<'a>| {
            run.history.pass(&node.id);
            run.notify(&mut path, &node.listeners.end)
        };
        match self {
            Self::End => end(run),
            Self::Error(code) => end(run).and_then(|()| throwing::throw_error(run, node, scope, code, None)),
            Self::Terminate(extent) => end(run).and_then(|()| extent.terminate(run, path)),
            Self::Escalation(code) => {
                // The path goes on unless the catch interrupts it. Nobody has to catch.
                run.pass(path);
                throwing::throw(run, scope, Thrown::Escalation, code.as_deref()).map(drop)
            }
            Self::Compensation(compensate) => compensate.enter(run, path),
            // The boundary event fires when the path leaves, which is after the handlers.
            Self::Cancel => subprocess::sweep(run, scope).and_then(|()| Compensate::ALL.enter(run, path)),
        }
    }
}

impl Extent {
    fn terminate(&self, run: &mut Run, path: Path) -> Result<(), Failure> {
        let tokens = &run.state.tokens;
        match self {
            Self::Instance => run.complete(ROOT),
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
