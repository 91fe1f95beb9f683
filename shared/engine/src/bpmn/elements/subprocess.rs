//! Embedded, transaction and event subprocesses: scopes that complete when nothing is left in them.

use super::{Kind, catching};
use crate::bpmn::read::{Element, Reader};
use crate::history::Ending;
use crate::model::{Body, Node, mismatch};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId};

#[derive(Debug)]
pub(crate) struct Subprocess {
    /// Set once the subprocess's own elements have been read.
    pub(crate) body: Body,
    pub(super) by_event: bool,
}

pub(super) fn read<'x>(_: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    Some(Kind::Subprocess(Subprocess { body: Body::default(), by_event: element.is_event_subprocess() }))
}

pub(super) fn open<'a>(run: &mut Run<'a>, mut path: Path<'a>, body: &'a Body, start: &'a Node) -> Result<(), Failure> {
    run.spend(path.node, body.data.weight)?;
    path.locals.extend(body.data.initial.clone());
    let scope = run.open(path, TokenKind::Scope)?;
    begin(run, scope, body, start)
}

/// Sets off a scope that has just been opened, or the instance itself.
pub(crate) fn begin<'a>(run: &mut Run<'a>, scope: TokenId, body: &'a Body, start: &'a Node) -> Result<(), Failure> {
    run.spend(start, body.handlers.len())?;
    catching::arm(run, run.model.each(&body.handlers), scope)?;
    run.enter(Path::new(start, scope), None)
}

pub(super) fn start_by_event<'a>(
    run: &mut Run<'a>,
    scope: TokenId,
    start: &'a Node,
    interrupts: bool,
) -> Result<(), Failure> {
    let node = start.host.map(|index| &run.model.nodes[index]);
    let (node, body) = node.and_then(|node| Some((node, node.kind.body()?))).ok_or_else(|| mismatch(&start.id))?;
    if interrupts {
        sweep(run, scope)?;
    }
    let mut path = Path::new(node, scope);
    run.notify(&mut path, &node.listeners.start)?;
    open(run, path, body, start)
}

/// A scope in which only event subprocesses are left is completing, and starts no more of them.
pub(crate) fn disarm_if_completing(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let (model, tokens) = (run.model, &run.state.tokens);
    let node = |id| model.node(&tokens.get(id)?.element).ok();
    let is_start = |node: &&Node| matches!(node.kind, Kind::EventStart(_));
    let Some(start) = tokens.listeners(scope).filter_map(node).find(is_start) else { return Ok(()) };
    let running = tokens.work(scope).take_while(|id| node(*id).is_some_and(|it| it.kind.is_event_subprocess())).count();
    let mut armed = Vec::new();
    if tokens.work(scope).nth(running).is_none() {
        armed.extend(tokens.listeners(scope).filter(|id| node(*id).filter(is_start).is_some()));
    }
    for id in armed {
        run.close(id, Ending::Cancelled);
    }
    run.spend(start, running * size_of::<TokenId>())
}

/// Stops all that runs in a scope and disarms its event subprocesses. The scope stays open, with its boundary
/// events and with what can be compensated in it.
pub(super) fn sweep(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    run.drop_moves(scope);
    for id in run.state.tokens.children(scope).collect::<Vec<_>>() {
        let Some(token) = run.state.tokens.get(id) else { continue };
        let is_boundary = matches!(run.model.node(&token.element)?.kind, Kind::Boundary(_));
        if !is_boundary && !matches!(token.kind, TokenKind::Compensable(_)) {
            run.close(id, Ending::Cancelled);
        }
    }
    Ok(())
}
