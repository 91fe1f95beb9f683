//! `flowable:variableAggregation` over the instances of a repeating item.

use std::collections::BTreeMap;

use esteira_expr::{Reach, weigh};
use serde_json::Value;

use super::item::Item;
use super::standing::Contribution;
use super::{PlanState, repetition};
use crate::Failure;
use crate::run::{Path, Run};

fn contribution<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<Contribution, Failure> {
    let entries = item.model.aggregations().iter().map(|it| it.entry(run, &mut item.path()));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok((repetition::count(run, item), entries))
}

fn takes_part(item: Item) -> bool {
    !item.model.aggregations().is_empty() && item.state.is_running()
}

/// `item` has completed.
pub(super) fn contribute<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    if takes_part(item) {
        let contribution = contribution(run, item)?;
        run.amend(item.stage, |stage| stage.gathered.entry(item.model.id.clone()).or_default().push(contribution));
    }
    Ok(())
}

/// `item` has ended. If it was the last at work, the lists are published.
pub(super) fn conclude<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    let has_begun = |state: PlanState| !state.awaits_entry();
    if item.model.aggregations().is_empty() || !has_begun(item.state) || run.has_twins(item, 1, has_begun)? {
        return Ok(());
    }
    publish(run, item, Vec::new(), false)?;
    // One that waits for its entry criteria will add to the same lists.
    if !run.has_twins(item, 1, |_| true)? {
        run.amend(item.stage, |stage| stage.gathered.remove(&item.model.id));
    }
    Ok(())
}

/// `item` has spread an empty collection, so no instance will end to publish the lists.
pub(super) fn conclude_empty<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    if item.model.aggregations().is_empty() || run.has_twins(item, 1, |state| !state.awaits_entry())? {
        return Ok(());
    }
    publish(run, item, Vec::new(), false)
}

/// An overview also has an entry for each instance that is running, as far as one can be made yet.
pub(super) fn refresh_overviews<'a>(run: &mut Run<'a>, items: &[Item<'a>]) -> Result<(), Failure> {
    let mut running = BTreeMap::new();
    for item in items.iter().copied().filter(|it| it.model.aggregations().iter().any(|it| it.has_overview)) {
        let contribution = takes_part(item).then(|| contribution(run, item).ok()).flatten();
        running.entry(item.index).or_insert((item, Vec::new())).1.extend(contribution);
    }
    running.into_values().try_for_each(|(item, contributions)| publish(run, item, contributions, true))
}

fn publish<'a>(
    run: &mut Run<'a>,
    item: Item<'a>,
    running: Vec<Contribution>,
    only_overviews: bool,
) -> Result<(), Failure> {
    let gathered = run.standing(item.stage).and_then(|stage| stage.gathered.get(&item.model.id));
    let mut contributions = [gathered.cloned().unwrap_or_default(), running].concat();
    contributions.sort_by_key(|(count, _)| *count);
    for (position, aggregation) in item.model.aggregations().iter().enumerate() {
        if only_overviews && !aggregation.has_overview {
            continue;
        }
        let entries = contributions.iter_mut().filter_map(|(_, entries)| entries.get_mut(position));
        let list: Value = entries.map(Value::take).collect();
        run.spend(item.node, weigh(&list, usize::MAX).unwrap_or(usize::MAX))?;
        let target = aggregation.target(run, &mut item.path())?;
        let reach = if aggregation.is_transient { Reach::Transient } else { Reach::Nearest };
        let mut outside = Path::new(item.node, item.stage);
        // Setting it to what it is would wake its variable listeners for ever.
        if run.copy_variable(&mut outside, &target, reach)? != list {
            run.set_variable(&mut outside, &target, list, reach)?;
        }
    }
    Ok(())
}
