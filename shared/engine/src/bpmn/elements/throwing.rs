//! Errors, escalations and cancellations: their codes, and the search for the event that catches one.

use esteira_expr::{Reach, excerpt};

use super::events;
use crate::elements::Kind;
use crate::elements::catching::Trigger;
use crate::evaluate::identifier;
use crate::model::Node;
use crate::read::{Element, Reader, is_true};
use crate::run::{Path, Run};
use crate::tokens::{ROOT, TokenKind};
use crate::{Failure, TokenId, Variables};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thrown {
    Error,
    Escalation,
    Cancel,
}

#[derive(Debug)]
pub(crate) struct Catcher {
    pub(crate) thrown: Thrown,
    /// With none it catches all of its kind.
    code: Option<String>,
    /// Gets the code that was thrown.
    variable: Option<(String, Reach)>,
}

pub(super) fn read_catcher<'x>(reader: &mut Reader<'x>, definition: Element<'x>, thrown: Thrown) -> Catcher {
    let is_transient = reader.setting(definition, "errorVariableTransient").is_none_or(is_true);
    let reach = match (is_transient, reader.setting(definition, "errorVariableLocalScope").is_none_or(is_true)) {
        (true, true) => Reach::TransientLocal,
        (true, false) => Reach::Transient,
        (false, true) => Reach::Local,
        (false, false) => Reach::Nearest,
    };
    let name = reader.setting(definition, "errorVariableName").and_then(|name| reader.variable_name(definition, name));
    let variable = name.map(|name| (name, reach));
    Catcher { thrown, code: read_code(reader, definition, thrown), variable }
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

/// A catch can map `errorCode`, `errorMessage` and the rest of `payload` to variables.
pub(crate) fn throw_error(
    run: &mut Run,
    source: &Node,
    token: TokenId,
    (code, message): (&str, Option<&str>),
    mut payload: Variables,
) -> Result<(), Failure> {
    payload.entry("errorCode").or_insert(code.into());
    payload.entry("errorMessage").or_insert(message.into());
    if throw(run, token, Thrown::Error, Some(code), &payload)? {
        return Ok(());
    }
    let detail = message.map(|message| format!(" ({message})")).unwrap_or_default();
    let cause = format!("nenhum evento de borda captura o erro '{}'{detail}", excerpt(code));
    Err(Failure::at(&source.id, "uncaught_error", cause))
}

/// A script on `path` has failed. If that is by a BPMN error, the element's boundary events can catch it too.
pub(crate) fn throw_from_script<'a>(run: &mut Run<'a>, path: Path<'a>, failure: Failure) -> Result<(), Failure> {
    let Some(code) = failure.thrown.as_deref() else { return Err(failure) };
    let node = path.node;
    let token = run.open(path, TokenKind::Listening)?;
    throw_error(run, node, token, (code, Some(&failure.message)), Variables::new())
}

/// Fires the innermost event, from `token` outwards and on into the callers, that catches this, and tells whether
/// there was one. A scope's event subprocesses come before its boundary events.
pub(super) fn throw(
    run: &mut Run,
    mut token: TokenId,
    thrown: Thrown,
    code: Option<&str>,
    payload: &Variables,
) -> Result<bool, Failure> {
    let mut below: Option<&Node> = None;
    loop {
        let (model, parent) = (run.model_at(token)?, run.state.tokens.parent(token));
        let host = run.state.tokens.get(token).filter(|host| host.instance != token);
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
        // The boundary events of a repeated activity belong to the repetition as a whole.
        let edge = node.filter(|_| !run.state.tokens.is_loop(parent)).map_or(&[][..], |node| &node.boundaries);
        if let Some(node) = node.or(below) {
            run.spend(node, size_of::<TokenId>() + handlers.len() + edge.len())?;
        }
        if let Some((event, catcher)) = find(starts, thrown, code).or_else(|| find(model.each(edge), thrown, code)) {
            catch(run, token, event, catcher.variable.as_ref().zip(code), payload)?;
            return Ok(true);
        }
        if token == ROOT {
            return Ok(false);
        }
        (token, below) = (parent, node);
    }
}

fn catch<'a>(
    run: &mut Run<'a>,
    host: TokenId,
    event: &'a Node,
    code: Option<(&(String, Reach), &str)>,
    payload: &Variables,
) -> Result<(), Failure> {
    // A boundary event's variables are set outside the activity that it is about to leave.
    let scope = if matches!(event.kind, Kind::Boundary(_)) { run.state.tokens.parent(host) } else { host };
    if let Some(((name, reach), code)) = code {
        let is_instance = run.state.tokens.instance_of(host) == host;
        match reach {
            // The path that leaves by a boundary event takes the activity's local variables with it.
            Reach::Local | Reach::TransientLocal if !is_instance => {
                run.at_rest(host, |run, path| run.set_variable(path, name, code.into(), *reach))?;
            }
            Reach::Local | Reach::Nearest => {
                run.set_variable(&mut Path::new(event, scope), name, code.into(), Reach::Nearest)?
            }
            _ => run.set_variable(&mut Path::new(event, scope), name, code.into(), Reach::Transient)?,
        }
    }
    let mapped = event.kind.catch().map(|catch| catch.map(run, Path::new(event, host), payload)).transpose()?;
    run.receive(scope, mapped.flatten().unwrap_or_default())?;
    events::fire(run, host, event)
}

/// An event that names the code wins over one that catches everything.
fn find<'a>(
    events: impl Iterator<Item = &'a Node> + Clone,
    thrown: Thrown,
    code: Option<&str>,
) -> Option<(&'a Node, &'a Catcher)> {
    let catchers = events.flat_map(|event| {
        event.kind.triggers().iter().filter_map(move |trigger| match trigger {
            Trigger::Thrown(catcher) if catcher.thrown == thrown => Some((event, catcher)),
            _ => None,
        })
    });
    [code, None].into_iter().find_map(|wanted| catchers.clone().find(|(_, it)| it.code.as_deref() == wanted))
}
