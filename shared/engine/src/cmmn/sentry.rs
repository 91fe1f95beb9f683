//! Sentries: which of an item's criteria a transition or a condition satisfies.

use std::sync::Arc;

use super::agenda::Happening;
use super::item::Item;
use super::plan::{Criterion, OnPart, Sentry};
use crate::Failure;
use crate::code::Code;
use crate::run::Run;

/// The first of `criteria` to be satisfied. `owner` remembers the parts that have happened.
pub(super) fn first_satisfied<'a>(
    run: &mut Run<'a>,
    owner: Item<'a>,
    criteria: &[Criterion],
    happening: Option<Happening>,
) -> Result<Option<Criterion>, Failure> {
    for criterion in criteria {
        if is_satisfied(run, owner, &owner.plan.sentries[criterion.sentry], happening)? {
            return Ok(Some(*criterion));
        }
    }
    Ok(None)
}

fn is_satisfied<'a>(
    run: &mut Run<'a>,
    owner: Item<'a>,
    sentry: &Sentry,
    happening: Option<Happening>,
) -> Result<bool, Failure> {
    run.spend(owner.node, 1 + sentry.on.len())?;
    let happens = |part: &OnPart| happening.is_some_and(|it| it.is(part) && concerns(it, owner));
    // A sentry of one part has nothing to remember.
    match (&sentry.on[..], &sentry.condition) {
        ([only], None) => return Ok(happens(only)),
        ([], Some((_, condition))) => return holds(run, owner, condition),
        _ => {}
    }
    for part in sentry.on.iter().filter(|part| happens(part)) {
        remember(run, owner, sentry, &part.key);
    }
    let all_happened = sentry.on.iter().all(|part| remembers(run, owner, &part.key));
    let Some((key, condition)) = &sentry.condition else { return Ok(all_happened) };
    if !remembers(run, owner, key) && (all_happened || !sentry.is_forgetful) && holds(run, owner, condition)? {
        remember(run, owner, sentry, key);
    }
    Ok(all_happened && remembers(run, owner, key))
}

/// In a stage that repeats, an item hears only the siblings of its own instance of that stage.
fn concerns(happening: Happening, owner: Item) -> bool {
    owner.plan.items[happening.source].parent != owner.model.parent || happening.stage == owner.stage
}

/// As in Flowable, anything but true is false, so that `${var:get(x)}` can wait for `x`.
fn holds<'a>(run: &mut Run<'a>, owner: Item<'a>, condition: &Code) -> Result<bool, Failure> {
    Ok(run.evaluate_for(&owner.node.id, &mut owner.path(), condition)? == true)
}

fn remember(run: &mut Run, owner: Item, sentry: &Sentry, key: &Arc<str>) {
    if sentry.is_forgetful {
        run.agenda.fleeting.entry(owner.id).or_default().insert(key.clone());
    } else {
        run.amend(owner.id, |standing| standing.satisfied.insert(key.clone()));
    }
}

fn remembers(run: &Run, owner: Item, key: &Arc<str>) -> bool {
    run.standing(owner.id).is_some_and(|standing| standing.satisfied.contains(key))
        || run.agenda.fleeting.get(&owner.id).is_some_and(|keys| keys.contains(key))
}

pub(super) fn forget(run: &mut Run, owner: Item) {
    run.agenda.fleeting.remove(&owner.id);
    run.amend(owner.id, |standing| standing.satisfied.clear());
}

/// For a criterion that `owner` has minded on another item's behalf.
pub(super) fn forget_one(run: &mut Run, owner: Item, criterion: Criterion) {
    let sentry = &owner.plan.sentries[criterion.sentry];
    for key in sentry.on.iter().map(|part| &part.key).chain(sentry.condition.iter().map(|(key, _)| key)) {
        run.agenda.fleeting.entry(owner.id).or_default().remove(key);
        run.amend(owner.id, |standing| standing.satisfied.remove(key));
    }
}
