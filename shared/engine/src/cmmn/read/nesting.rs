//! Which stage each plan item is in, and which other items its criteria name.

use std::collections::{BTreeMap, BTreeSet};

use super::case::Builder;
use crate::cmmn::plan::{ItemIndex, PLAN_MODEL, Plan};

/// Stages within stages, with the plan model. A review of the case recurses this deep.
const MAX_DEPTH: usize = 50;

/// On-parts, counted once for each criterion that uses their sentry.
const MAX_LINKS: usize = 100_000;

pub(super) fn resolve(builder: &mut Builder) {
    let plan = &mut builder.plan;
    let mut level = BTreeSet::from([PLAN_MODEL]);
    for _ in 0..=MAX_DEPTH {
        // Several items may use one stage. What is in it then counts as being in the first of them.
        let mut seen = BTreeSet::new();
        for stage in std::mem::take(&mut level) {
            let node = plan.items[stage].node;
            if !seen.insert(node) {
                continue;
            }
            for member in plan.definitions[node].role.members().iter().copied() {
                plan.items[member].parent.get_or_insert(stage);
                level.insert(member);
            }
        }
    }
    let mut uses = BTreeMap::new();
    plan.items.iter().for_each(|item| *uses.entry(item.node).or_insert(0) += 1);
    for item in &mut plan.items {
        item.multiplies = item.repetition().is_some() || uses.get(&item.node) != Some(&1);
    }
    let criteria = plan.items.iter().flat_map(|item| item.entries.iter().chain(&item.exits));
    match level.first() {
        None if criteria.map(|it| plan.sentries[it.sentry].on.len()).sum::<usize>() > MAX_LINKS => {
            let cause = format!("os critérios do caso somam mais de {MAX_LINKS} planItemOnPart");
            builder.reader.error::<()>(builder.placed[PLAN_MODEL], "too_many_criteria", cause);
        }
        None => (0..plan.items.len()).for_each(|index| link(plan, index)),
        Some(index) => {
            let cause = format!("há mais de {MAX_DEPTH} stages aninhados; um stage contém a si mesmo?");
            builder.reader.error::<()>(builder.placed[*index], "too_deep", cause);
        }
    }
}

fn link(plan: &mut Plan, index: ItemIndex) {
    let item = &plan.items[index];
    let [entering, exiting]: [BTreeSet<_>; 2] =
        [&item.entries, &item.exits].map(|criteria| plan.on_parts(criteria).map(|part| part.source).collect());
    let is_outside =
        |source: &ItemIndex| item.parent.is_some_and(|stage| plan.stages_of(*source).all(|it| it != stage));
    let outsiders: Vec<_> = entering.iter().copied().filter(is_outside).collect();
    plan.items[index].is_dependent = !outsiders.is_empty();
    outsiders.into_iter().for_each(|source| plan.items[source].dependents.push(index));
    entering.union(&exiting).for_each(|source| plan.items[*source].hearers.push(index));
}
