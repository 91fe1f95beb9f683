//! Embedded, transaction, ad-hoc and event subprocesses: scopes that complete when nothing is left in them.

use super::ad_hoc::{self, AdHoc};
use crate::elements::{Kind, catching};
use crate::history::Ending;
use crate::model::{Body, Node, mismatch};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId};

#[derive(Debug)]
pub(crate) struct Subprocess {
    /// Set once the subprocess's own elements have been read.
    pub(crate) body: Body,
    pub(crate) by_event: bool,
    pub(crate) ad_hoc: Option<Box<AdHoc>>,
}

pub(super) fn read<'x>(_: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    Some(Kind::Subprocess(Subprocess { body: Body::default(), by_event: element.is_event_subprocess(), ad_hoc: None }))
}

impl Subprocess {
    pub(crate) fn enter<'a>(&'a self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        let scope = open(run, path, &self.body)?;
        match &self.ad_hoc {
            Some(ad_hoc) => ad_hoc.begin(run, scope),
            None => run.enter(Path::new(&run.model_at(scope)?.nodes[self.body.start], scope), None),
        }
    }
}

fn open<'a>(run: &mut Run<'a>, mut path: Path<'a>, body: &'a Body) -> Result<TokenId, Failure> {
    run.spend(path.node, body.data.weight)?;
    path.locals.extend(body.data.initial.clone());
    let scope = run.open(path, TokenKind::Scope)?;
    arm_handlers(run, scope, body).map(|()| scope)
}

/// Has the event subprocesses of a scope, or of an instance, start to listen.
pub(super) fn arm_handlers<'a>(run: &mut Run<'a>, scope: TokenId, body: &'a Body) -> Result<(), Failure> {
    let starts = run.model_at(scope)?.each(&body.handlers);
    starts.clone().try_for_each(|start| run.spend(start, 1))?;
    catching::arm(run, starts, scope)
}

pub(super) fn start_by_event<'a>(
    run: &mut Run<'a>,
    scope: TokenId,
    start: &'a Node,
    interrupts: bool,
) -> Result<(), Failure> {
    if interrupts {
        sweep(run, scope)?;
    }
    open_by_event(run, Path::new(start, scope)).map(drop)
}

/// Opens the event subprocess whose start event `path` is at.
pub(super) fn open_by_event<'a>(run: &mut Run<'a>, path: Path<'a>) -> Result<TokenId, Failure> {
    let (start, nodes) = (path.node, &run.model_at(path.scope)?.nodes);
    let node = start.host.map(|index| &nodes[index]);
    let (node, body) = node.and_then(|node| Some((node, node.kind.body()?))).ok_or_else(|| mismatch(&start.id))?;
    let mut path = Path { node, ..path };
    run.notify(&mut path, &node.listeners.start)?;
    let own = open(run, path, body)?;
    run.enter(Path::new(start, own), None).map(|()| own)
}

/// A scope in which only event subprocesses are left is completing, and starts no more of them.
pub(crate) fn disarm_if_completing(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let (model, tokens) = (run.model_at(scope)?, &run.state.tokens);
    let node = |id| model.node(&tokens.get(id)?.element).ok();
    let is_start = |node: &&Node| matches!(node.kind, Kind::EventStart(_));
    let Some(start) = tokens.listeners(scope).filter_map(node).find(is_start) else { return Ok(()) };
    let running = tokens.work(scope).take_while(|id| node(*id).is_some_and(|it| it.kind.is_event_subprocess())).count();
    let mut armed = Vec::new();
    if tokens.work(scope).nth(running).is_none() && ad_hoc::enabled(run, scope).next().is_none() {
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
        let is_boundary =
            matches!(run.node_of(token)?.kind, Kind::Boundary(_)) && !matches!(token.kind, TokenKind::Job(_));
        if !is_boundary && !matches!(token.kind, TokenKind::Compensable(_)) {
            run.close(id, Ending::Cancelled);
        }
    }
    Ok(())
}
