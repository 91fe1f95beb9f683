//! Sentries: which of an item's criteria a transition or a condition satisfies.

use std::sync::Arc;

use super::agenda::Happening;
use super::item::Item;
use super::plan::{Criterion, ItemIndex, OnPart, Plan, Sentry};
use crate::code::Code;
use crate::run::Run;
use crate::{Failure, TokenId};

/// The first of `criteria` to be satisfied, given a happening that concerns `owner`, which remembers the parts that have happened.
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
    let happens = |part: &OnPart| happening.is_some_and(|it| it.is(part));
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

/// Whether it happened in the same instance of the nearest stage that is around both its source and `item`.
pub(super) fn concerns(run: &Run, happening: Happening, item: Item) -> bool {
    let mut stages = run.stages_around(item).into_iter();
    stages.find_map(|(id, index)| is_from(run, happening, item.plan, id, index)).unwrap_or(true)
}

/// The same for the items in `stage`, which need not exist yet.
pub(super) fn concerns_inside(run: &Run, happening: Happening, stage: Item) -> bool {
    is_from(run, happening, stage.plan, stage.id, stage.index).unwrap_or_else(|| concerns(run, happening, stage))
}

/// A stage is not left for what happens inside another of its instances.
pub(super) fn concerns_exit(run: &Run, happening: Happening, item: Item) -> bool {
    run.enclosing(happening.stage, item.model.node).map_or_else(|| concerns(run, happening, item), |id| id == item.id)
}

/// `None` if the source is neither an instance of this stage nor in one.
fn is_from(run: &Run, happening: Happening, plan: &Plan, stage: TokenId, index: ItemIndex) -> Option<bool> {
    let itself = (happening.source == index).then_some(happening.instance);
    itself.or_else(|| run.enclosing(happening.stage, plan.items[index].node)).map(|id| id == stage)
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
