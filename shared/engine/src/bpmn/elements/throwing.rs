//! Errors, escalations and cancellations: their codes, and the search for the event that catches one.

use esteira_expr::excerpt;

use super::Kind;
use super::catching::{self, Trigger};
use crate::bpmn::read::{Element, Reader};
use crate::evaluate::identifier;
use crate::model::Node;
use crate::run::Run;
use crate::tokens::{ROOT, TokenKind};
use crate::{Failure, TokenId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thrown {
    Error,
    Escalation,
    Cancel,
}

pub(super) fn read_code<'x>(reader: &mut Reader<'x>, definition: Element<'x>, thrown: Thrown) -> Option<String> {
    let (tag, reference, attribute) = match thrown {
        Thrown::Escalation => ("escalation", "escalationRef", "escalationCode"),
        _ => ("error", "errorRef", "errorCode"),
    };
    let code = reader.setting(definition, attribute).or_else(|| {
        let reference = definition.reference(reference)?;
        // Flowable takes a reference to nothing as the code itself.
        reader.root(reference, tag).map_or(Some(reference), |root| root.attribute(attribute))
    })?;
    if code.contains("${") || code.contains("#{") {
        return reader.error(definition, "unsupported_construct", format!("{attribute} não pode ser uma expressão"));
    }
    reader.valid(definition, identifier(code))
}

pub(super) fn read_error<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<String> {
    let code = read_code(reader, definition, Thrown::Error);
    let code = code.or_else(|| definition.reference("errorRef").map(str::to_owned));
    code.or_else(|| reader.error(definition, "missing_attribute", "falta dizer qual erro é lançado (errorRef)"))
}

pub(super) fn throw_error(
    run: &mut Run,
    source: &Node,
    token: TokenId,
    code: &str,
    detail: Option<&str>,
) -> Result<(), Failure> {
    if throw(run, token, Thrown::Error, Some(code))? {
        return Ok(());
    }
    let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
    let cause = format!("nenhum evento de borda captura o erro '{}'{detail}", excerpt(code));
    Err(Failure::at(&source.id, "uncaught_error", cause))
}

/// Fires the innermost event, from `token` outwards, that catches this, and tells whether there was one. A scope's
/// event subprocesses come before its boundary events.
pub(super) fn throw(run: &mut Run, mut token: TokenId, thrown: Thrown, code: Option<&str>) -> Result<bool, Failure> {
    let model = run.model;
    let mut below: Option<&Node> = None;
    loop {
        let host = run.state.tokens.get(token);
        let node = host.map(|host| model.node(&host.element)).transpose()?;
        let body = match (host, node) {
            (Some(host), Some(node)) => node.kind.body().filter(|_| host.kind == TokenKind::Scope),
            _ => Some(&model.body),
        };
        let handlers = body.map_or(&[][..], |body| &body.handlers);
        let is_source = |start: &Node| below.zip(start.host).is_some_and(|(it, host)| it.id == model.nodes[host].id);
        // An event subprocess never catches what it throws, and one that interrupted has disarmed the others.
        let is_interrupted =
            model.each(handlers).any(|it| is_source(it) && matches!(&it.kind, Kind::EventStart(it) if it.interrupts));
        let starts = model.each(handlers).filter(|start| !is_interrupted && !is_source(start));
        let parent = host.map_or(ROOT, |host| host.parent);
        // The boundary events of a repeated activity belong to the repetition as a whole.
        let edge = node.filter(|_| !run.state.tokens.is_loop(parent)).map_or(&[][..], |node| &node.boundaries);
        if let Some(node) = node.or(below) {
            run.spend(node, handlers.len() + edge.len())?;
        }
        if let Some(event) = catcher(starts, thrown, code).or_else(|| catcher(model.each(edge), thrown, code)) {
            return catching::fire(run, token, event).map(|()| true);
        }
        if node.is_none() {
            return Ok(false);
        }
        (token, below) = (parent, node);
    }
}

/// An event that names the code wins over one that catches everything.
fn catcher<'a>(events: impl Iterator<Item = &'a Node> + Clone, thrown: Thrown, code: Option<&str>) -> Option<&'a Node> {
    [code, None].into_iter().find_map(|wanted| {
        events.clone().find(|event| {
            let trigger = event.kind.catch().map(|catch| &catch.trigger);
            matches!(trigger, Some(Trigger::Thrown(kind, code)) if *kind == thrown && code.as_deref() == wanted)
        })
    })
}
