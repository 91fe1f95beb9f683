//! The parallel gateway. Forking is just leaving by every flow, so this is the join.

use crate::Failure;
use crate::bpmn::flow::Flow;
use crate::bpmn::model::mismatch;
use crate::bpmn::run::{Path, Run};
use crate::bpmn::tokens::{Arrivals, TokenKind};
use crate::history::Ending;

/// Fires when every incoming flow has a token, and takes one from each. Flowable only counts arrivals, so two
/// on one flow fire its join; this follows the standard instead.
pub(super) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    let gateway = path.node;
    let Some(via) = via.filter(|_| gateway.incoming > 1) else {
        run.pass(path);
        return Ok(());
    };
    let join = match run.state.tokens.join(path.scope, &gateway.id) {
        Some(join) => join,
        None => run.open(Path::new(gateway, path.scope), TokenKind::Join(Arrivals::new()))?,
    };
    let Some(TokenKind::Join(arrivals)) = run.state.tokens.get_mut(join).map(|token| &mut token.kind) else {
        return Err(mismatch(&gateway.id));
    };
    let waiting = arrivals.entry(via.id.clone()).or_default();
    *waiting = waiting.saturating_add(1);
    if arrivals.len() < gateway.incoming {
        run.history.pass(&gateway.id);
        return Ok(());
    }
    arrivals.retain(|_, waiting| {
        *waiting -= 1;
        *waiting > 0
    });
    if arrivals.is_empty() {
        run.close(join, Ending::Completed);
    }
    run.pass(path);
    Ok(())
}
