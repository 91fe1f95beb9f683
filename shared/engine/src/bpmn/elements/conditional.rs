//! Conditional events, which fire when their condition turns true.

use crate::code::Code;
use crate::elements::catching;
use crate::model::mismatch;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::{ROOT, TokenKind};
use crate::{Failure, TokenId, Variables};

pub(super) fn read<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<Code> {
    match definition.child("condition").filter(|condition| condition.text().is_some()) {
        Some(condition) => reader.condition(condition),
        None => reader.error(definition, "missing_attribute", "o evento condicional não tem condição"),
    }
}

/// After a move. Only the scopes around it are looked at, so its cost does not grow with the instance.
pub(crate) fn check_around(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let tokens = &run.state.tokens;
    if tokens.watches().next().is_none() {
        return Ok(());
    }
    let hosts = tokens.scopes(scope).map(|(id, _)| id).chain([ROOT]);
    let watches: Vec<_> = hosts.flat_map(|host| tokens.watches_of(host)).collect();
    watches.into_iter().try_for_each(|watch| check(run, watch))
}

/// Once every token is at rest.
pub(crate) fn check_all(run: &mut Run) -> Result<(), Failure> {
    let watches: Vec<_> = run.state.tokens.watches().collect();
    watches.into_iter().try_for_each(|watch| check(run, watch))
}

fn check(run: &mut Run, watch: TokenId) -> Result<(), Failure> {
    // An earlier one may have interrupted it.
    let Some(token) = run.state.tokens.get(watch) else { return Ok(()) };
    let (event, host) = (run.node_of(token)?, token.parent);
    let condition = event.kind.condition().ok_or_else(|| mismatch(&event.id))?;
    let holds = run.holds_so_far(&event.id, &mut Path::new(event, host), condition)?;
    let held = run.state.tokens.get_mut(watch).map(|token| std::mem::replace(&mut token.kind, TokenKind::Watch(holds)));
    if holds && held == Some(TokenKind::Watch(false)) { catching::happen(run, watch, Variables::new()) } else { Ok(()) }
}
