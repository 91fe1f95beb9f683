//! Event listeners that nothing waits for any more. They are terminated, or they would keep their stage open.

use std::collections::{BTreeMap, BTreeSet};

use super::agenda::Change;
use super::item::Item;
use super::plan::{Criterion, ItemIndex, PLAN_MODEL, Role};
use crate::run::Run;
use crate::{Failure, TokenId};

/// `item` has started or ended. One that repeats may need its listeners again.
pub(super) fn suspect<'a>(run: &mut Run<'a>, item: Item<'a>, has_ended: bool) {
    if item.model.repetition().is_none()
        && (has_ended && item.is_stage() || listeners_of(item, item.index).next().is_some())
        && let Some(case) = run.plan_model_of(item.id)
    {
        run.note_lineage(item);
        run.plan(case, Change::DropOrphans { of: item.index, stage: item.stage, has_ended });
    }
}

/// `place` is the stage that the instance of `of` is or was in.
pub(super) fn drop_all<'a>(
    run: &mut Run<'a>,
    case: Item<'a>,
    of: ItemIndex,
    place: TokenId,
    has_ended: bool,
) -> Result<(), Failure> {
    let (plan, around) = (case.plan, run.item(place)?.unwrap_or(case));
    let mut suspects: BTreeSet<_> = listeners_of(case, of).collect();
    // The items of a stage that never got an instance have not had their turn. One that repeats can still be
    // started from outside.
    let (mut inside, mut seen) = (if has_ended { vec![of] } else { Vec::new() }, BTreeSet::new());
    while let Some(stage) = inside.pop() {
        run.spend(case.node, case.plan.role(stage).members().len())?;
        for member in case.plan.role(stage).members().iter().copied().filter(|member| seen.insert(*member)) {
            inside.push(member);
            if !run.has_just_ended(around, member) && case.plan.items[member].repetition().is_none() {
                suspects.extend(listeners_of(case, member));
            }
        }
    }
    for listener in suspects {
        let common = plan.stages_of(listener).find_map(|stage| run.enclosing(place, plan.items[stage].node));
        let Some(common) = run.item(common.unwrap_or(case.id))? else { continue };
        let mut verdicts = BTreeMap::new();
        for instance in run.instances_of(common, listener)? {
            if !is_awaited(run, instance, &mut verdicts)? {
                run.plan(instance.id, Change::Terminate);
            }
        }
    }
    Ok(())
}

fn listeners_of(case: Item<'_>, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
    let (plan, item) = (case.plan, &case.plan.items[index]);
    let sources = plan.on_parts(&item.entries).chain(plan.on_parts(&item.exits)).map(|part| part.source);
    sources.filter(|source| matches!(plan.role(*source), Role::EventListener { .. }))
}

/// `verdicts` spares asking again about a hearer that several instances of the listener share.
fn is_awaited<'a>(
    run: &mut Run<'a>,
    listener: Item<'a>,
    verdicts: &mut BTreeMap<(TokenId, ItemIndex), bool>,
) -> Result<bool, Failure> {
    let (plan, stages) = (listener.plan, run.stages_around(listener));
    run.spend(listener.node, listener.model.hearers.len() * stages.len())?;
    for hearer in listener.model.hearers.iter().copied() {
        let instance_of =
            |it: ItemIndex| stages.iter().find(|(_, stage)| plan.items[*stage].node == plan.items[it].node);
        let Some((common, _)) = std::iter::once(hearer).chain(plan.stages_of(hearer)).find_map(instance_of) else {
            continue;
        };
        let Some(common) = run.item(*common)? else { continue };
        let known = verdicts.get(&(common.id, hearer)).copied();
        let verdict = known.map_or_else(|| awaits(run, common, hearer, listener.index), Ok)?;
        verdicts.insert((common.id, hearer), verdict);
        if verdict {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `common` is the nearest stage around the listener that is the hearer or is around it too.
fn awaits<'a>(run: &mut Run<'a>, common: Item<'a>, hearer: ItemIndex, listener: ItemIndex) -> Result<bool, Failure> {
    let (plan, model) = (common.plan, &common.plan.items[hearer]);
    let names_it = |criteria: &[Criterion]| plan.on_parts(criteria).any(|part| part.source == listener);
    if common.model.node == model.node {
        // Its next instance can wait for what happens in this one.
        return Ok(names_it(&model.exits) || model.multiplies);
    }
    let instances = run.instances_of(common, hearer)?;
    if instances.iter().any(|it| names_it(&model.exits) || it.state.awaits_entry() && names_it(&model.entries)) {
        return Ok(true);
    }
    if !instances.is_empty() || run.has_just_ended(common, hearer) {
        return Ok(false);
    }
    // A stage around it may yet create it.
    let stages: Vec<_> = plan.stages_of(hearer).collect();
    Ok(common.index != PLAN_MODEL || !run.items_below(common, |it| stages.contains(&it))?.is_empty())
}
