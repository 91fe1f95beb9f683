//! The inclusive join, which also fires when the tokens that it lacks can no longer come.

use std::collections::BTreeSet;

use super::{complex_gateway, join};
use crate::elements::Kind;
use crate::job::Stage;
use crate::model::{Model, Node, NodeIndex};
use crate::run::{Path, Run};
use crate::tokens::{Token, TokenKind};
use crate::{Failure, TokenId};

/// Fires a join that has nothing left to wait for. Called each time that a scope's tokens come to rest, so it does
/// not matter how the awaited token went elsewhere.
pub(crate) fn fire_ready(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let joins: Vec<_> = run.state.tokens.joins(scope).collect();
    for id in joins {
        let gateway = run.node_at(id)?;
        match gateway.kind {
            Kind::ComplexGateway(_) if complex_gateway::settle(run, id)? => break,
            Kind::InclusiveGateway if !is_awaiting(run, id)? => {
                join::consume(run, gateway, id)?;
                run.leave(Path::new(gateway, scope));
                break;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether a token of its scope can still reach an incoming flow of the join that has none.
pub(super) fn is_awaiting(run: &mut Run, join: TokenId) -> Result<bool, Failure> {
    let (model, gateway, tokens) = (run.model_at(join)?, run.node_at(join)?, &run.state.tokens);
    let Some(Token { parent: scope, kind: TokenKind::Join(arrivals), .. }) = tokens.get(join) else { return Ok(true) };
    let empty = gateway.incoming.iter().filter(|(flow, _)| !arrivals.contains_key(flow));
    let (mut sources, mut work) = upstream(model, gateway, empty.map(|(_, source)| *source).collect());
    if let Kind::ComplexGateway(_) = gateway.kind {
        // One that has fired must not wait for its own token, which a loop may bring back by any flow.
        let filled = gateway.incoming.iter().filter(|(flow, _)| arrivals.contains_key(flow));
        let (others, more) = upstream(model, gateway, filled.map(|(_, source)| *source).collect());
        (sources, work) = (&sources - &others, work + more);
    }
    let can_come = |token: &Token| match &token.kind {
        TokenKind::Job(job) if token.element == gateway.id => matches!(job.stage, Stage::Enter(_)),
        _ => model.by_id.get(&token.element).is_some_and(|at| sources.contains(at)),
    };
    let waits = tokens.work(*scope).filter_map(|id| tokens.get(id)).inspect(|_| work += 1).any(can_come);
    run.spend(gateway, (work + gateway.incoming.len()) * size_of::<NodeIndex>())?;
    Ok(waits)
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
