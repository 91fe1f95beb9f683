//! The inclusive join, which also fires when the tokens that it lacks can no longer come.

use std::collections::BTreeSet;

use super::{Kind, join};
use crate::model::{Model, Node, NodeIndex};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId};

/// Fires a join that has nothing left to wait for. Called each time that a scope's tokens come to rest, so it does
/// not matter how the awaited token went elsewhere.
pub(crate) fn fire_ready(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let joins: Vec<_> = run.state.tokens.joins(scope).collect();
    for id in joins {
        let (model, tokens) = (run.model, &run.state.tokens);
        let Some(token) = tokens.get(id) else { continue };
        let gateway = model.node(&token.element)?;
        let (Kind::InclusiveGateway, TokenKind::Join(arrivals)) = (&gateway.kind, &token.kind) else { continue };
        let empty = gateway.incoming.iter().filter(|(flow, _)| !arrivals.contains_key(flow));
        let (sources, mut work) = upstream(model, gateway, empty.map(|(_, source)| *source).collect());
        let places = tokens.work(scope).filter_map(|id| model.by_id.get(&tokens.get(id)?.element));
        let waits = places.inspect(|_| work += 1).any(|at| sources.contains(at));
        run.spend(gateway, (work + gateway.incoming.len()) * size_of::<NodeIndex>())?;
        if !waits {
            join::consume(run, gateway, id)?;
            run.leave(Path::new(gateway, scope));
            break;
        }
    }
    Ok(())
}

/// The nodes from which a token can get to one of `pending` without passing the gateway, and the steps it took.
fn upstream(model: &Model, gateway: &Node, mut pending: Vec<NodeIndex>) -> (BTreeSet<NodeIndex>, usize) {
    let (mut found, mut steps) = (BTreeSet::new(), 0);
    while let Some(index) = pending.pop() {
        steps += 1;
        let node = &model.nodes[index];
        if node.id != gateway.id && found.insert(index) {
            pending.extend(node.incoming.iter().map(|(_, source)| *source).chain(node.host));
        }
    }
    (found, steps)
}
