//! Entry criteria that cross a stage's border. One that is satisfied from outside starts its item even if the stage
//! has not started, and with it every stage around it.

use super::agenda::{Change, Happening};
use super::item::Item;
use super::plan::{ItemIndex, PLAN_MODEL};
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
        let last_count = run.standing(case.id).and_then(|it| it.created.get(&model.id)).copied();
        let is_over = last_count.is_some() && model.repetition().is_none() || run.has_just_ended(case, index);
        if criteria.is_empty() || is_over || !run.instances_of(case, index)?.is_empty() {
            continue;
        }
        // The item has no instance to remember for it.
        let Some(criterion) = sentry::first_satisfied(run, case, &criteria, Some(happening))? else { continue };
        sentry::forget_one(run, case, criterion);
        let (node, count) = (&run.model_at(case.id)?.nodes[model.node], last_count.unwrap_or(1));
        let path = Path { node, scope: case.id, locals: repetition::counting(model, count) };
        if last_count.and(model.repetition()).map_or(Ok(true), |it| it.condition.applies(run, path))? {
            start(run, case, index, count)?;
        }
    }
    Ok(())
}

/// The items from the plan model down to this one, without the former.
fn descent(case: Item, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
    let stages = case.plan.stages_of(index).filter(|stage| *stage != PLAN_MODEL);
    std::iter::once(index).chain(stages).collect::<Vec<_>>().into_iter().rev()
}

fn start<'a>(run: &mut Run<'a>, case: Item<'a>, index: ItemIndex, count: u64) -> Result<(), Failure> {
    let (mut item, mut idle_stages) = (case, Vec::new());
    for wanted in descent(case, index) {
        idle_stages.extend(Some(item).filter(|stage| !stage.state.is_running()));
        let present = run.items_in(item)?.into_iter().find(|it| it.index == wanted);
        item = present
            .map_or_else(|| lifecycle::create(run, item, wanted, if wanted == index { count } else { 1 }), Ok)?;
    }
    if item.model.repetition().is_some_and(|it| it.collection.is_some()) {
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
