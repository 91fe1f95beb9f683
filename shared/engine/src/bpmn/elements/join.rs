//! Where tokens wait for each other. Forking is just leaving by the open flows, so gateways need only this.

use std::sync::Arc;

use crate::bpmn::flow::Flow;
use crate::history::Ending;
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::tokens::{Arrivals, TokenKind};
use crate::{Failure, TokenId};

/// Fires when every incoming flow has a token, and takes one from each. Flowable only counts arrivals, so two
/// on one flow fire its join; this follows the standard instead.
pub(crate) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    let gateway = path.node;
    let Some(via) = via.filter(|_| gateway.incoming.len() > 1) else {
        run.pass(path);
        return Ok(());
    };
    let join = arrive(run, &path, &via.id)?;
    if arrivals(run, gateway, join)?.len() < gateway.incoming.len() {
        run.record(&path);
        return Ok(());
    }
    consume(run, gateway, join)?;
    run.pass(path);
    Ok(())
}

/// For an activity with a `startQuantity`: whether this token is the last that it needed.
pub(super) fn completes_quantity<'a>(run: &mut Run<'a>, path: &Path<'a>) -> Result<bool, Failure> {
    let node = path.node;
    let join = arrive(run, path, &node.id)?;
    let is_enough = arrivals(run, node, join)?.values().any(|waiting| *waiting >= node.quantities.start);
    if is_enough {
        run.close(join, Ending::Completed);
    }
    Ok(is_enough)
}

/// Counts a token on one incoming flow, and gives the join.
pub(super) fn arrive<'a>(run: &mut Run<'a>, path: &Path<'a>, flow: &Arc<str>) -> Result<TokenId, Failure> {
    let join = match run.state.tokens.join(path.scope, &path.node.id) {
        Some(join) => join,
        None => run.open(Path::new(path.node, path.scope), TokenKind::Join(Arrivals::new()))?,
    };
    let waiting = arrivals(run, path.node, join)?.entry(flow.clone()).or_default();
    *waiting = waiting.saturating_add(1);
    Ok(join)
}

/// Takes one token from each incoming flow that has any.
pub(super) fn consume(run: &mut Run, gateway: &Node, join: TokenId) -> Result<(), Failure> {
    let arrivals = arrivals(run, gateway, join)?;
    arrivals.retain(|_, waiting| {
        *waiting -= 1;
        *waiting > 0
    });
    if arrivals.is_empty() {
        run.close(join, Ending::Completed);
    }
    Ok(())
}

fn arrivals<'r>(run: &'r mut Run, gateway: &Node, join: TokenId) -> Result<&'r mut Arrivals, Failure> {
    match run.state.tokens.get_mut(join).map(|token| &mut token.kind) {
        Some(TokenKind::Join(arrivals)) => Ok(arrivals),
        _ => Err(mismatch(&gateway.id)),
    }
}
