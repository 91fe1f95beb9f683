//! The embedded subprocess: a scope that completes when nothing is left in it.

use super::Kind;
use crate::Failure;
use crate::bpmn::model::NodeIndex;
use crate::bpmn::read::{Element, Reader};
use crate::bpmn::run::{Path, Run};
use crate::bpmn::tokens::TokenKind;

#[derive(Debug)]
pub(in crate::bpmn) struct Subprocess {
    /// Set once the subprocess's own elements have been read.
    pub(in crate::bpmn) start: NodeIndex,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if element.boolean("triggeredByEvent") == Some(true) {
        let cause = "subprocessos de evento não são suportados; use um evento de borda em um subprocesso comum";
        return reader.error(element, "unsupported_construct", cause);
    }
    Some(Kind::Subprocess(Subprocess { start: 0 }))
}

impl Subprocess {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        let scope = run.open(path, TokenKind::Scope)?;
        run.enter(Path::new(&run.model.nodes[self.start], scope), None)
    }
}
