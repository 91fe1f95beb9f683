//! None, error and terminate end events.

use super::{Kind, error};
use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::bpmn::run::{Path, Run};
use crate::bpmn::tokens::ROOT;

#[derive(Debug)]
pub(in crate::bpmn) enum EndEvent {
    None,
    Error {
        code: String,
    },
    /// Ends its own scope, or with `all` the whole instance.
    Terminate {
        all: bool,
    },
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let Some(definition) = reader.event_definition(element) else { return Some(Kind::End(EndEvent::None)) };
    Some(Kind::End(match definition.tag() {
        "errorEventDefinition" => EndEvent::Error { code: error::read_thrown(reader, definition)? },
        "terminateEventDefinition" => EndEvent::Terminate { all: reader.flag(definition, "terminateAll") },
        _ => return reader.unsupported(definition),
    }))
}

impl EndEvent {
    pub(super) fn enter(&self, run: &mut Run, path: Path) -> Result<(), Failure> {
        run.history.pass(&path.node.id);
        match self {
            Self::None => Ok(()),
            Self::Error { code } => error::throw(run, path.node, path.scope, code, None),
            Self::Terminate { all } => run.complete(if *all { ROOT } else { path.scope }),
        }
    }
}
