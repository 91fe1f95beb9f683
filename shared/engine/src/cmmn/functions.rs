//! The `cmmn:` functions.

use crate::{State, TokenId};

/// For an expression that is evaluated in `scope`. `None` for any other function.
pub(crate) fn answer(state: &State, scope: TokenId, function: &str) -> Option<bool> {
    let mut items = state.tokens.scopes(scope).filter_map(|(_, token)| token.standing());
    match function {
        "cmmn:isStageCompletable" => Some(items.find_map(|item| item.completable).unwrap_or_default()),
        "cmmn:isPlanItemCompleted" => {
            Some(items.next().zip(items.next()).is_some_and(|(item, stage)| stage.completed.contains(&item.item)))
        }
        _ => None,
    }
}
