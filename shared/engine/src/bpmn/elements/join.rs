//! What parallel and inclusive gateways share. Forking is just leaving by the open flows, so this is the join.

use crate::bpmn::flow::Flow;
use crate::history::Ending;
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::tokens::{Arrivals, TokenKind};
use crate::{Failure, TokenId};

/// Fires when every incoming flow has a token, and takes one from each. Flowable only counts arrivals, so two
/// on one flow fire its join; this follows the standard instead.
pub(super) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    let gateway = path.node;
    let Some(via) = via.filter(|_| gateway.incoming.len() > 1) else {
        run.pass(path);
        return Ok(());
    };
    let join = match run.state.tokens.join(path.scope, &gateway.id) {
        Some(join) => join,
        None => run.open(Path::new(gateway, path.scope), TokenKind::Join(Arrivals::new()))?,
    };
    let arrivals = arrivals(run, gateway, join)?;
    let waiting = arrivals.entry(via.id.clone()).or_default();
    *waiting = waiting.saturating_add(1);
    if arrivals.len() < gateway.incoming.len() {
        run.history.pass(&gateway.id);
        return Ok(());
    }
    consume(run, gateway, join)?;
    run.pass(path);
    Ok(())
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
