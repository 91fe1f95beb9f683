//! Event listeners that nothing waits for any more. They are terminated, or they would keep their stage open.

use std::collections::BTreeSet;

use super::agenda::Change;
use super::item::Item;
use super::plan::{Criterion, ItemIndex, PLAN_MODEL, Role};
use crate::Failure;
use crate::run::Run;

/// `item` has started or ended. One that repeats may need its listeners again.
pub(super) fn suspect<'a>(run: &mut Run<'a>, item: Item<'a>, has_ended: bool) {
    if item.model.repetition().is_none()
        && (has_ended && item.is_stage() || listeners_of(item, item.index).next().is_some())
        && let Some(case) = run.plan_model_of(item.id)
    {
        run.plan(case, Change::DropOrphans { of: item.index, has_ended });
    }
}

pub(super) fn drop_all<'a>(run: &mut Run<'a>, case: Item<'a>, of: ItemIndex, has_ended: bool) -> Result<(), Failure> {
    let mut suspects: BTreeSet<_> = listeners_of(case, of).collect();
    // The items of a stage that never got an instance have not had their turn. One that repeats can still be
    // started from outside.
    let (mut inside, mut seen) = (if has_ended { vec![of] } else { Vec::new() }, BTreeSet::new());
    while let Some(stage) = inside.pop() {
        run.spend(case.node, case.plan.role(stage).members().len())?;
        for member in case.plan.role(stage).members().iter().copied().filter(|member| seen.insert(*member)) {
            inside.push(member);
            if !run.has_just_ended(case, member) && case.plan.items[member].repetition().is_none() {
                suspects.extend(listeners_of(case, member));
            }
        }
    }
    for listener in suspects {
        let instances = run.instances_of(case, listener)?;
        if !instances.is_empty() && !is_awaited(run, case, listener)? {
            instances.into_iter().for_each(|instance| run.plan(instance.id, Change::Terminate));
        }
    }
    Ok(())
}

fn listeners_of(case: Item<'_>, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
    let (plan, item) = (case.plan, &case.plan.items[index]);
    let sources = plan.on_parts(&item.entries).chain(plan.on_parts(&item.exits)).map(|part| part.source);
    sources.filter(|source| matches!(plan.role(*source), Role::EventListener { .. }))
}

fn is_awaited<'a>(run: &mut Run<'a>, case: Item<'a>, listener: ItemIndex) -> Result<bool, Failure> {
    let plan = case.plan;
    let names_it = |criteria: &[Criterion]| plan.on_parts(criteria).any(|part| part.source == listener);
    for hearer in plan.items[listener].hearers.iter().copied() {
        let (instances, model) = (run.instances_of(case, hearer)?, &plan.items[hearer]);
        if instances.iter().any(|it| names_it(&model.exits) || it.state.awaits_entry() && names_it(&model.entries)) {
            return Ok(true);
        }
        if !instances.is_empty() || run.has_just_ended(case, hearer) {
            continue;
        }
        // A stage around it may yet create it.
        for stage in plan.stages_of(hearer).filter(|stage| *stage != PLAN_MODEL) {
            if !run.instances_of(case, stage)?.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
