//! The complex gateway's join. It fires when its activation condition holds, and then absorbs the tokens that were
//! still on their way. Without a condition it is an inclusive gateway.

use super::{inclusive_gateway, join};
use crate::bpmn::flow::Flow;
use crate::code::Code;
use crate::elements::Kind;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId};

/// What the condition sees: how many tokens wait at the gateway.
const COUNT: &str = "activationCount";
/// Among the join's local variables: it has fired, and has yet to reset.
const FIRED: &str = "fired";

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let condition = element.child("activationCondition").and_then(|it| reader.condition(it));
    Some(condition.map_or(Kind::InclusiveGateway, Kind::ComplexGateway))
}

pub(crate) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>, via: Option<&Flow>) -> Result<(), Failure> {
    run.record(&path);
    let join = join::arrive(run, &path, via.map_or(&path.node.id, |via| &via.id))?;
    activate(run, join)
}

fn activate(run: &mut Run, join: TokenId) -> Result<(), Failure> {
    let Some(token) = run.state.tokens.get(join).filter(|token| !token.locals.contains_key(FIRED)) else {
        return Ok(());
    };
    let (gateway, scope) = (run.node_of(token)?, token.parent);
    let (Kind::ComplexGateway(condition), TokenKind::Join(arrivals)) = (&gateway.kind, &token.kind) else {
        return Ok(());
    };
    if is_active(run, Path::new(gateway, scope), condition, arrivals.values().map(|n| u64::from(*n)).sum())? {
        run.state.tokens.get_mut(join).map(|token| token.locals.insert(FIRED.to_owned(), true.into()));
        run.leave(Path::new(gateway, scope));
    }
    Ok(())
}

fn is_active<'a>(run: &mut Run<'a>, mut path: Path<'a>, condition: &Code, count: u64) -> Result<bool, Failure> {
    path.locals.insert(COUNT.to_owned(), count.into());
    run.holds(&path.node.id.clone(), &mut path, condition)
}

/// A scope's tokens have come to rest. True if the gateway has moved.
pub(super) fn settle(run: &mut Run, join: TokenId) -> Result<bool, Failure> {
    let Some(token) = run.state.tokens.get(join) else { return Ok(false) };
    let (gateway, scope) = (run.node_of(token)?, token.parent);
    if !token.locals.contains_key(FIRED) {
        activate(run, join)?;
        return Ok(run.state.tokens.get(join).is_some_and(|token| token.locals.contains_key(FIRED)));
    }
    if inclusive_gateway::is_awaiting(run, join)? {
        return Ok(false);
    }
    run.state.tokens.get_mut(join).map(|token| token.locals.remove(FIRED));
    join::consume(run, gateway, join)?;
    run.look_at(scope).map(|()| true)
}
