//! Event listeners, which never become active: they listen while they are available, and then occur.

use super::agenda::Change;
use super::item::Item;
use super::plan::{Role, Rule, Transition};
use super::{PlanState, completion, lifecycle, repetition};
use crate::elements::catching::{self, Trigger};
use crate::history::Ending;
use crate::run::Run;
use crate::tokens::TokenKind;
use crate::{Channel, Failure};

pub(super) fn arm<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    catching::arm(run, [item.node].into_iter(), item.id)
}

fn disarm(run: &mut Run, item: Item) {
    for id in run.state.tokens.listeners(item.id).collect::<Vec<_>>() {
        run.close(id, Ending::Cancelled);
    }
}

/// Plans the changes that the conditions of a stage's listeners call for, and tells whether there are any.
pub(super) fn check_availability<'a>(run: &mut Run<'a>, stage: Item<'a>, items: &[Item<'a>]) -> Result<bool, Failure> {
    let mut has_changes = false;
    for item in items.iter().copied() {
        let Role::EventListener { available: Rule::When(condition) } = item.role() else { continue };
        // What the stage remembers is a review old, and it would complete before the listener knew that it could.
        if !stage.is_plan_model() && condition.source().contains("isStageCompletable") {
            let is_completable = completion::judge(run, stage, Some(item.id))?.obstacle.is_none();
            run.amend(item.id, |standing| standing.completable = Some(is_completable));
        }
        let holds = run.evaluate(&mut item.path(), condition)? == true;
        if holds != (item.state == PlanState::Available) {
            run.plan(item.id, if holds { Change::Initiate } else { Change::Dismiss });
            has_changes = true;
        }
    }
    Ok(has_changes)
}

pub(super) fn initiate<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    if item.state == PlanState::Available {
        return Ok(());
    }
    run.count_entry(item.node)?;
    lifecycle::shift(run, item, PlanState::Available, Transition::Initiate)?;
    arm(run, item)
}

pub(super) fn dismiss<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    if item.state == PlanState::Unavailable {
        return Ok(());
    }
    disarm(run, item);
    lifecycle::shift(run, item, PlanState::Unavailable, Transition::Dismiss)
}

/// Also for a milestone. A listener that repeats keeps its token.
pub(super) fn occur<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    run.count_entry(item.node)?;
    run.record(&item.path());
    if !listens_again(run, item)? {
        return lifecycle::end(run, item, Transition::Occur, false);
    }
    run.announce(item, Transition::Occur);
    lifecycle::notify(run, item, Some(item.state), PlanState::Completed)?;
    repetition::note_completion(run, item);
    repetition::count_again(run, item);
    lifecycle::notify(run, item, None, item.state)
}

fn listens_again<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
    let [trigger] = item.node.kind.triggers() else { return Ok(false) };
    let due = |run: &Run| {
        run.state.tokens.listeners(item.id).find_map(|id| match &run.state.tokens.get(id)?.kind {
            TokenKind::ArmedTimer(alarm) => Some(alarm.due),
            _ => None,
        })
    };
    // A cycle has armed its next firing, and needs no repetition rule.
    if due(run).is_some() {
        return Ok(true);
    }
    if !repetition::holds(run, item)? {
        return Ok(false);
    }
    match trigger {
        // A date that is past would fire for ever.
        Trigger::Timer(_) => arm(run, item).map(|()| due(run).is_some_and(|due| due > run.context.now)),
        // The wait gets a new id, so that a request that is sent twice counts once.
        Trigger::Named(name) if name.channel == Channel::Listener => {
            disarm(run, item);
            arm(run, item).map(|()| true)
        }
        _ => Ok(true),
    }
}
