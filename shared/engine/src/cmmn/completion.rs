//! Whether a stage can complete.

use super::item::Item;
use super::plan::Ignored;
use super::{PlanState, repetition};
use crate::model::Node;
use crate::run::Run;
use crate::{Failure, TokenId};

#[derive(Clone, Copy)]
pub(super) struct Verdict<'a> {
    /// An item that is running or required.
    pub(super) obstacle: Option<&'a Node>,
    /// Something optional could still start.
    has_options: bool,
}

impl Verdict<'_> {
    pub(super) fn is_done(self, is_automatic: bool) -> bool {
        self.obstacle.is_none() && (is_automatic || !self.has_options)
    }
}

enum Claim {
    None,
    Optional,
    Obstacle,
}

pub(super) fn judge<'a>(run: &mut Run<'a>, stage: Item<'a>, except: Option<TokenId>) -> Result<Verdict<'a>, Failure> {
    let mut has_options = false;
    for item in run.items_in(stage)?.into_iter().filter(|item| Some(item.id) != except) {
        match claim(run, item)? {
            Claim::None => {}
            Claim::Optional => has_options = true,
            Claim::Obstacle => return Ok(Verdict { obstacle: Some(item.node), has_options }),
        }
    }
    Ok(Verdict { obstacle: None, has_options })
}

fn claim<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<Claim, Failure> {
    let control = &item.model.control;
    if item.state.is_dormant() || control.ignored == Ignored::Always || is_excused(run, item) {
        return Ok(Claim::None);
    }
    // A stage that has not started has items only if one was started from outside it.
    if item.state.is_running() || run.state.tokens.work(item.id).next().is_some() {
        return Ok(Claim::Obstacle);
    }
    if item.follows(run, &control.required)? {
        // One that repeats is required only once, but each element of a collection is work of its own.
        let is_element = item.model.has_collection() && item.state == PlanState::Enabled;
        let is_met = !is_element && has_completed(run, item) && repetition::holds(run, item)?;
        return Ok(if is_met { Claim::Optional } else { Claim::Obstacle });
    }
    let is_neutral = control.ignored == Ignored::IfNotStarted
        || item.state == PlanState::Available
            && (control.ignored == Ignored::IfAvailable || item.follows(run, &control.neutral)?);
    Ok(if is_neutral { Claim::None } else { Claim::Optional })
}

/// Its parent completion rule lets it be ignored because it has completed before.
fn is_excused(run: &Run, item: Item) -> bool {
    match item.model.control.ignored {
        Ignored::OnceCompleted => has_completed(run, item),
        Ignored::OnceCompletedIfNotStarted => !item.state.is_running() && has_completed(run, item),
        _ => false,
    }
}

fn has_completed(run: &Run, item: Item) -> bool {
    run.standing(item.stage).is_some_and(|stage| stage.completed.contains(&item.model.id))
}
