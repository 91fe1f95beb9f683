//! Entry criteria that cross a stage's border. One that is satisfied from outside starts its item even if the stage
//! has not started, and with it every stage around it.

use super::agenda::{Change, Happening};
use super::item::Item;
use super::plan::{Criterion, ItemIndex};
use super::{lifecycle, repetition, sentry};
use crate::Failure;
use crate::run::{Path, Run};

pub(super) fn start_dependents<'a>(run: &mut Run<'a>, case: Item<'a>, happening: Happening) -> Result<(), Failure> {
    let plan = case.plan;
    for index in plan.items[happening.source].dependents.iter().copied() {
        let model = &plan.items[index];
        run.spend(case.node, plan.on_parts(&model.entries).count())?;
        let mut criteria = model.entries.clone();
        criteria.retain(|criterion| plan.sentries[criterion.sentry].on.iter().any(|part| happening.is(part)));
        if !criteria.is_empty() {
            for home in homes(run, case, index, happening)? {
                consider(run, home, index, &criteria, happening)?;
            }
        }
    }
    Ok(())
}

/// The instances of stages in each of which the item is to be started on its own: the case, unless a stage around
/// the item has several.
fn homes<'a>(
    run: &mut Run<'a>,
    case: Item<'a>,
    index: ItemIndex,
    happening: Happening,
) -> Result<Vec<Item<'a>>, Failure> {
    let (plan, mut homes) = (case.plan, vec![case]);
    let stages = descent(case, index).filter(|it| *it != index).map(|it| &plan.items[it]);
    for stage in stages.filter(|stage| stage.multiplies) {
        // Only its elements make instances of a collection, and what happens in one instance begins no other.
        let may_begin = !stage.has_collection() && run.enclosing(happening.stage, stage.node).is_none();
        for home in std::mem::take(&mut homes) {
            let mut begun = run.items_below(home, |it| plan.items[it].node == stage.node)?;
            begun.retain(|it| !it.state.awaits_entry());
            homes.extend((may_begin && begun.is_empty()).then_some(home));
            homes.extend(begun.into_iter().filter(|it| sentry::concerns_inside(run, happening, *it)));
        }
    }
    Ok(homes)
}

fn consider<'a>(
    run: &mut Run<'a>,
    home: Item<'a>,
    index: ItemIndex,
    criteria: &[Criterion],
    happening: Happening,
) -> Result<(), Failure> {
    let model = &home.plan.items[index];
    let last_count = run.standing(home.id).and_then(|it| it.created.get(&model.id)).copied();
    let is_over = last_count.is_some() && model.repetition().is_none() || run.has_just_ended(home, index);
    if is_over || !run.instances_of(home, index)?.is_empty() {
        return Ok(());
    }
    // The item has no instance to remember for it.
    let Some(criterion) = sentry::first_satisfied(run, home, criteria, Some(happening))? else { return Ok(()) };
    sentry::forget_one(run, home, criterion);
    let (node, count) = (&run.model_at(home.id)?.nodes[model.node], last_count.unwrap_or(1));
    let path = Path { node, scope: home.id, locals: repetition::counting(model, count) };
    if last_count.and(model.repetition()).map_or(Ok(true), |it| it.condition.applies(run, path))? {
        start(run, home, index, count)?;
    }
    Ok(())
}

/// The items from `home` down to this one, without the former.
fn descent(home: Item, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
    let stages = home.plan.stages_of(index).take_while(|stage| home.plan.items[*stage].node != home.model.node);
    std::iter::once(index).chain(stages).collect::<Vec<_>>().into_iter().rev()
}

fn start<'a>(run: &mut Run<'a>, home: Item<'a>, index: ItemIndex, count: u64) -> Result<(), Failure> {
    let (mut item, mut idle_stages) = (home, Vec::new());
    for wanted in descent(home, index) {
        idle_stages.extend(Some(item).filter(|stage| !stage.state.is_running()));
        let present = run.items_in(item)?.into_iter().find(|it| it.index == wanted);
        item = present
            .map_or_else(|| lifecycle::create(run, item, wanted, if wanted == index { count } else { 1 }), Ok)?;
    }
    if item.model.has_collection() {
        repetition::admit(run, item)?;
    } else {
        if repetition::holds(run, item)? {
            let next = repetition::add_next(run, item)?;
            run.agenda.early.insert(next.id);
        }
        run.plan(item.id, Change::Activate);
    }
    idle_stages.into_iter().rev().for_each(|stage| run.plan(stage.id, Change::Activate));
    Ok(())
}
