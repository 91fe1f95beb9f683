//! The repetition rule. An item with entry criteria gets its next instance when it starts, and one without when it
//! ends. One with a collection gets them all at once, and never starts itself.

use esteira_expr::excerpt;
use serde_json::Value;

use super::agenda::Change;
use super::item::Item;
use super::plan::{Collection, PlanItem, Role, Transition};
use super::{PlanState, gathering, lifecycle, sentry};
use crate::history::Ending;
use crate::run::Run;
use crate::{Failure, Variables};

/// The local variables of an item's nth instance.
pub(super) fn counting(item: &PlanItem, count: u64) -> Variables {
    item.repetition().and_then(|it| it.counter.clone()).map(|name| (name, count.into())).into_iter().collect()
}

pub(super) fn count(run: &Run, item: Item) -> u64 {
    let counter = || run.state.tokens.get(item.id)?.locals.get(item.model.repetition()?.counter.as_ref()?)?.as_u64();
    counter().unwrap_or_default()
}

fn next_locals(run: &Run, item: Item) -> Variables {
    counting(item.model, count(run, item).saturating_add(1))
}

/// For an item that repeats in the same token.
pub(super) fn count_again(run: &mut Run, item: Item) {
    let locals = next_locals(run, item);
    if let Some(token) = run.state.tokens.get_mut(item.id) {
        token.locals.extend(locals);
    }
}

pub(super) fn note_completion(run: &mut Run, item: Item) {
    if item.model.repetition().is_some() {
        run.agenda.completed.insert((item.stage, item.index));
        run.amend(item.stage, |stage| stage.completed.insert(item.model.id.clone()));
    }
}

pub(super) fn holds<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
    item.model.repetition().map_or(Ok(false), |it| item.follows(run, &it.condition))
}

/// Its entry criteria are satisfied, or it has none. Tells whether anything is going to start.
pub(super) fn admit<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
    if let Some(repetition) = item.model.repetition() {
        if let Some(collection) = &repetition.collection {
            return spread(run, item, collection);
        }
        if !item.model.entries.is_empty() {
            let is_full = repetition.most.map_or(Ok(false), |most| run.has_twins(item, most, |_| true))?;
            if is_full || !holds(run, item)? {
                return Ok(false);
            }
            add_next(run, item)?;
        }
    }
    run.plan(item.id, Change::Activate);
    Ok(true)
}

pub(super) fn add_next<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<Item<'a>, Failure> {
    let locals = next_locals(run, item);
    let next = lifecycle::add(run, item.plan, item.stage, item.index, PlanState::WaitRepetition, locals)?;
    run.announce(next, Transition::Create);
    Ok(next)
}

/// `item` is ending. Tells whether another instance takes its place.
pub(super) fn replace<'a>(
    run: &mut Run<'a>,
    item: Item<'a>,
    ending: Ending,
    may_repeat: bool,
) -> Result<bool, Failure> {
    if item.model.repetition().is_none_or(|it| it.collection.is_some()) {
        return Ok(false);
    }
    if item.model.entries.is_empty() {
        let repeats = may_repeat && !matches!(item.role(), Role::EventListener { .. }) && holds(run, item)?;
        if repeats {
            let next = add_next(run, item)?;
            run.plan(next.id, Change::Activate);
        }
        return Ok(repeats);
    }
    // Having never started, it has left no instance to wait for its entry criteria.
    let was_waiting = item.state == PlanState::Available && ending == Ending::Cancelled;
    let repeats = was_waiting && !run.has_twins(item, 1, |state| state == PlanState::WaitRepetition)?;
    repeats.then(|| add_next(run, item)).transpose().map(|next| next.is_some())
}

/// With an on-part, `item` stays to spread the collection each time. Without, it waits for one and then goes.
fn spread<'a>(run: &mut Run<'a>, item: Item<'a>, collection: &Collection) -> Result<bool, Failure> {
    let stays = item.plan.on_parts(&item.model.entries).next().is_some();
    let Some(elements) = elements(run, item, collection)?.or(stays.then(Vec::new)) else { return Ok(false) };
    let starts_any = !elements.is_empty();
    for (index, element) in (0_u64..).zip(elements) {
        let mut locals = counting(item.model, index + 1);
        locals.extend(collection.element.clone().map(|name| (name, element)));
        locals.extend(collection.index.clone().map(|name| (name, index.into())));
        let instance = lifecycle::add(run, item.plan, item.stage, item.index, PlanState::Available, locals)?;
        run.plan(instance.id, Change::Activate);
    }
    if !starts_any {
        gathering::conclude_empty(run, item)?;
    }
    sentry::forget(run, item);
    if !stays {
        run.plan(item.id, Change::Discard);
    }
    Ok(starts_any)
}

fn elements<'a>(run: &mut Run<'a>, item: Item<'a>, collection: &Collection) -> Result<Option<Vec<Value>>, Failure> {
    match run.collection(&mut item.path(), &collection.source)? {
        Value::Null => Ok(None),
        Value::Array(elements) => Ok(Some(elements)),
        _ => {
            let cause = format!("a coleção '{}' não é uma lista", excerpt(collection.source.source()));
            Err(Failure::at(&item.node.id, "invalid_value", cause))
        }
    }
}
