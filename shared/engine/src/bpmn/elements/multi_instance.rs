//! Multi-instance activities: how many iterations there are, and what each one gets and gives.

use esteira_expr::{Expression, excerpt};
use serde_json::Value;

use super::repetition::{self, COUNTER, Progress};
use crate::code::Code;
use crate::elements::aggregation::{self, Aggregation};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId, Variables};

/// The variables that all iterations see.
pub(super) const TOTALS: [&str; 3] = ["nrOfInstances", "nrOfActiveInstances", "nrOfCompletedInstances"];

#[derive(Debug)]
pub(crate) struct MultiInstance {
    is_sequential: bool,
    cardinality: Option<Expression>,
    collection: Option<Expression>,
    item_variable: Option<String>,
    index_variable: String,
    completion: Option<Code>,
    aggregations: Vec<Aggregation>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<MultiInstance> {
    let text = |tag| element.child(tag).and_then(Element::text);
    if element.attribute("behavior").is_some_and(|it| it != "All") || text("loopDataOutputRef").is_some() {
        let cause = "behavior e loopDataOutputRef não são suportados; use flowable:variableAggregation";
        return reader.error(element, "unsupported_construct", cause);
    }
    let cardinality = text("loopCardinality");
    let collection = reader.setting(element, "collection").map(str::to_owned).or_else(|| text("loopDataInputRef"));
    let item = reader.setting(element, "elementVariable").or_else(|| element.child("inputDataItem")?.attribute("name"));
    let index = reader.setting(element, "elementIndexVariable").unwrap_or(COUNTER);
    let aggregations = reader.extensions(element, "variableAggregation");
    if cardinality.is_none() && collection.is_none() {
        return reader.error(element, "missing_attribute", "falta loopCardinality ou flowable:collection");
    }
    Some(MultiInstance {
        is_sequential: element.boolean("isSequential") == Some(true),
        cardinality: cardinality.and_then(|text| reader.checked(element, &text, repetition::count)),
        collection: collection.and_then(|text| reader.expression(element, &text)),
        item_variable: item.and_then(|name| reader.variable_name(element, name)),
        index_variable: reader.variable_name(element, index)?,
        completion: element.child("completionCondition").and_then(|it| reader.condition(it)),
        aggregations: aggregations.into_iter().filter_map(|it| aggregation::read(reader, it)).collect(),
    })
}

impl MultiInstance {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let node = path.node;
        let mut items = self.items(run, &mut path)?;
        let listed = u32::try_from(items.len()).unwrap_or(u32::MAX);
        let total = run.parsed(&mut path, self.cardinality.as_ref(), repetition::count)?.unwrap_or(listed);
        if self.item_variable.is_none() {
            items.clear();
        } else if self.collection.is_some() && total > listed {
            return Err(Failure::at(&node.id, "invalid_value", "loopCardinality é maior que a coleção"));
        }
        let targets = self.aggregations.iter().map(|it| it.target(run, &mut path)).collect::<Result<Vec<_>, _>>()?;
        let at_once = if self.is_sequential { total.min(1) } else { total };
        path.locals.extend(totals(total, at_once, 0));
        let progress = Progress { total, items: items.into(), targets: targets.clone(), ..Progress::default() };
        let id = run.open(path, TokenKind::Loop(progress.into()))?;
        for (_, target) in self.aggregations.iter().zip(targets).filter(|(it, _)| it.has_overview) {
            run.receive(id, Variables::from_iter([(target, Value::Array(Vec::new()))]))?;
        }
        if total == 0 {
            return repetition::finish(run, id);
        }
        (0..at_once).try_for_each(|_| self.start_next(run, Path::new(node, id)))
    }

    /// The collection is read once.
    fn items<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Vec<Value>, Failure> {
        let Some(collection) = &self.collection else { return Ok(Vec::new()) };
        let Value::Array(items) = run.collection(path, collection)? else {
            let cause = format!("a coleção '{}' não existe ou não é uma lista", excerpt(collection.source()));
            return Err(Failure::at(&path.node.id, "invalid_value", cause));
        };
        Ok(items)
    }

    fn start_next<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let progress = repetition::progress(run, &path)?;
        path.locals.insert(self.index_variable.clone(), progress.started.into());
        path.locals.extend(self.item_variable.clone().zip(progress.items.pop_front()));
        progress.started += 1;
        run.enter(path, None)
    }

    pub(super) fn end_iteration<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (node, id) = (path.node, path.scope);
        let progress = repetition::progress(run, &path)?;
        progress.completed += 1;
        let Progress { total, started, completed, .. } = *progress;
        // In Flowable the one active iteration of a sequence is never counted down.
        let active = if self.is_sequential { 1 } else { started.saturating_sub(completed) };
        if let Some(token) = run.state.tokens.get_mut(id) {
            token.locals.extend(totals(total, active, completed));
        }
        self.aggregate(run, &mut path, id)?;
        let is_enough = self.completion.as_ref().map(|it| run.holds(&node.id, &mut path, it)).transpose()?;
        if completed >= total || is_enough == Some(true) {
            repetition::finish(run, id)
        } else if started < total {
            self.start_next(run, Path::new(node, id))
        } else {
            Ok(())
        }
    }

    fn aggregate<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>, id: TokenId) -> Result<(), Failure> {
        let index = path.locals.get(&self.index_variable).and_then(Value::as_u64).unwrap_or(u64::MAX);
        for (position, aggregation) in self.aggregations.iter().enumerate() {
            let entry = aggregation.entry(run, path)?;
            let target = repetition::progress(run, path)?.targets.get(position).cloned();
            if aggregation.has_overview
                && let Some(target) = target
                && let Some(Value::Array(overview)) = run.state.holder(id, &target).get_mut(&target)
            {
                overview.push(entry.clone());
            }
            repetition::progress(run, path)?.entries.push((position, index, entry));
        }
        Ok(())
    }
}

fn totals(total: u32, active: u32, completed: u32) -> impl Iterator<Item = (String, Value)> {
    TOTALS.into_iter().zip([total, active, completed]).map(|(name, count)| (name.to_owned(), count.into()))
}
