//! BPMN errors: their codes, and the search for the boundary event that catches one.

use esteira_expr::excerpt;

use super::Kind;
use super::boundary_event::{self, BoundaryEvent};
use crate::bpmn::evaluate::identifier;
use crate::bpmn::model::{Model, Node};
use crate::bpmn::read::{Element, Reader};
use crate::bpmn::run::Run;
use crate::{Failure, TokenId};

/// `None` catches every error.
pub(super) fn read_caught<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<String> {
    let code = reader.setting(definition, "errorCode").or_else(|| {
        let reference = definition.reference("errorRef")?;
        // Flowable takes a reference to nothing as the code itself.
        reader.root(reference, "error").map_or(Some(reference), |error| error.attribute("errorCode"))
    })?;
    if code.contains("${") || code.contains("#{") {
        return reader.error(definition, "unsupported_construct", "o código de um erro não pode ser uma expressão");
    }
    reader.valid(definition, identifier(code))
}

pub(super) fn read_thrown<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<String> {
    let code = read_caught(reader, definition).or_else(|| definition.reference("errorRef").map(str::to_owned));
    code.or_else(|| reader.error(definition, "missing_attribute", "falta dizer qual erro é lançado (errorRef)"))
}

/// Interrupts the innermost activity, from `token` outwards, that has a boundary event for `code`.
pub(super) fn throw(
    run: &mut Run,
    source: &Node,
    mut token: TokenId,
    code: &str,
    detail: Option<&str>,
) -> Result<(), Failure> {
    while let Some(host) = run.state.tokens.get(token) {
        let (activity, parent) = (run.model.node(&host.element)?, host.parent);
        if let Some(boundary) = catcher(run.model, activity, code) {
            return boundary_event::interrupt(run, token, boundary);
        }
        token = parent;
    }
    let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
    let cause = format!("nenhum evento de borda captura o erro '{}'{detail}", excerpt(code));
    Err(Failure::at(&source.id, "uncaught_error", cause))
}

/// A boundary event that names the code wins over one that catches everything.
fn catcher<'a>(model: &'a Model, activity: &'a Node, code: &str) -> Option<&'a Node> {
    [Some(code), None].into_iter().find_map(|wanted| {
        model.boundaries(activity).find(
            |node| matches!(&node.kind, Kind::Boundary(BoundaryEvent::Error { code }) if code.as_deref() == wanted),
        )
    })
}
