//! The ad-hoc subprocess, whose activities need no flow into them.
//!
//! With a completion condition they wait to be chosen, any number of times, as in Flowable. Without one nothing
//! could end that, so each runs once.

use super::subprocess::Subprocess;
use crate::code::Code;
use crate::elements::Kind;
use crate::history::Ending;
use crate::model::{Body, NodeIndex};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::{ROOT, TokenKind};
use crate::{Failure, TokenId};

#[derive(Debug)]
pub(crate) struct AdHoc {
    /// The activities that no flow leads to.
    pub(crate) entries: Vec<NodeIndex>,
    is_sequential: bool,
    completion: Option<Code>,
    cancels_the_rest: bool,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let ad_hoc = AdHoc {
        entries: Vec::new(),
        is_sequential: element.attribute("ordering") == Some("Sequential"),
        completion: element.child("completionCondition").and_then(|it| reader.condition(it)),
        cancels_the_rest: element.boolean("cancelRemainingInstances").unwrap_or(true),
    };
    Some(Kind::Subprocess(Subprocess { body: Body::default(), by_event: false, ad_hoc: Some(ad_hoc.into()) }))
}

impl AdHoc {
    pub(super) fn begin<'a>(&'a self, run: &mut Run<'a>, scope: TokenId) -> Result<(), Failure> {
        for node in run.model_at(scope)?.each(&self.entries) {
            if self.completion.is_none() && !self.is_sequential {
                run.enter(Path::new(node, scope), None)?;
            } else {
                run.open(Path::new(node, scope), TokenKind::Enabled)?;
            }
        }
        run.look_at(scope)
    }
}

fn of<'a>(run: &Run<'a>, scope: TokenId) -> Option<&'a AdHoc> {
    let token = run.state.tokens.get(scope).filter(|token| token.kind == TokenKind::Scope)?;
    let Kind::Subprocess(subprocess) = &run.node_of(token).ok()?.kind else { return None };
    subprocess.ad_hoc.as_deref()
}

pub(super) fn enabled(run: &Run, scope: TokenId) -> impl Iterator<Item = TokenId> {
    let tokens = &run.state.tokens;
    tokens.listeners(scope).filter(|id| tokens.get(*id).is_some_and(|token| token.kind == TokenKind::Enabled))
}

pub(crate) fn choose(run: &mut Run, wait: TokenId) -> Result<(), Failure> {
    let (node, scope) = (run.node_at(wait)?, run.state.tokens.get(wait).map_or(ROOT, |token| token.parent));
    let ad_hoc = of(run, scope).ok_or_else(no_such_wait)?;
    if ad_hoc.is_sequential && run.state.tokens.work(scope).next().is_some() {
        return Err(Failure::at(&node.id, "ad_hoc_busy", "o subprocesso é sequencial e já tem uma atividade em curso"));
    }
    if ad_hoc.completion.is_none() {
        run.close(wait, Ending::Completed);
    }
    run.enter(Path::new(node, scope), None)
}

/// Nothing runs in `scope`. True if it is an ad-hoc subprocess that has more to do.
pub(crate) fn goes_on(run: &mut Run, scope: TokenId) -> Result<bool, Failure> {
    let Some(next) = enabled(run, scope).next() else { return Ok(false) };
    if of(run, scope).is_some_and(|ad_hoc| ad_hoc.completion.is_none()) {
        choose(run, next)?;
    }
    Ok(true)
}

/// The activity on `path` has completed. True if that has ended the subprocess around it.
pub(super) fn is_ended_by<'a>(run: &mut Run<'a>, path: &mut Path<'a>) -> Result<bool, Failure> {
    let Some(AdHoc { completion: Some(condition), cancels_the_rest, .. }) = of(run, path.scope) else {
        return Ok(false);
    };
    if !run.holds_so_far(&run.node_at(path.scope)?.id, path, condition)? {
        return Ok(false);
    }
    if *cancels_the_rest {
        return run.complete(path.scope).map(|()| true);
    }
    for id in enabled(run, path.scope).collect::<Vec<_>>() {
        run.close(id, Ending::Cancelled);
    }
    Ok(false)
}
