//! Functions on lists and on booleans.

use std::mem::discriminant;

use super::{Builtin, Call, LIST_OR_ITEMS, builtin};
use crate::feel::ast::Comparison;
use crate::feel::eval::position;
use crate::feel::operators::{and, or};
use crate::feel::temporal::{time_of, zone_text};
use crate::feel::value::Value;
use crate::run::Run;

const LIST: &[&[&str]] = &[&["list"]];

pub(super) static ALL: &[Builtin] = &[
    builtin("not", &[&["negand"]], |call| Some((!call.get(0).single().truth()?).into())),
    builtin("is", &[&["value1", "value2"], &["value1"], &["value2"]], is),
    builtin("all", LIST_OR_ITEMS, |call| call.list(0)?.iter().map(Value::truth).fold(Some(true), and).map(Value::Bool)),
    builtin("any", LIST_OR_ITEMS, |call| call.list(0)?.iter().map(Value::truth).fold(Some(false), or).map(Value::Bool)),
    builtin("count", LIST, |call| Some(call.list(0)?.len().into())),
    builtin("min", LIST_OR_ITEMS, |call| call.run.extreme(call.list(0)?, Comparison::Less)),
    builtin("max", LIST_OR_ITEMS, |call| call.run.extreme(call.list(0)?, Comparison::Greater)),
    builtin("list contains", &[&["list", "element"]], |call| Some((!positions(call)?.is_empty()).into())),
    builtin("index of", &[&["list", "match"]], |call| positions(call).map(Value::from)),
    builtin("sublist", &[&["list", "start position"], &["list", "start position", "length"]], sublist),
    builtin("append", &[&["list", "item"], &["*"]], append),
    builtin("concatenate", &[&["*"]], |call| concatenation(call).map(Value::from)),
    builtin("union", &[&["*"]], |call| {
        Some(concatenation(call)?).and_then(|all| call.run.distinct(&all)).map(Value::from)
    }),
    builtin("distinct values", LIST, |call| call.run.distinct(call.list(0)?).map(Value::from)),
    builtin("insert before", &[&["list", "position", "newItem"]], |call| splice(call, 0)),
    builtin("remove", &[&["list", "position"]], |call| splice(call, 1)),
    builtin("list replace", &[&["list", "position", "newItem"], &["list", "match", "newItem"]], replace),
    builtin("reverse", LIST, |call| Some(call.list(0)?.iter().rev().cloned().collect())),
    builtin("flatten", LIST, |call| Some(flatten(call.list(0)?).into())),
    builtin("sort", &[&["list", "precedes"], &["list"]], |call| sort(call.list(0)?, call).map(Value::from)),
];

impl Run<'_> {
    /// The item that is less, or greater, than all the others.
    pub(crate) fn extreme(&mut self, items: &[Value], beats: Comparison) -> Option<Value> {
        let best = items
            .iter()
            .try_fold(items.first()?, |best, it| Some(if self.compare(beats, it, best)? { it } else { best }));
        best.cloned()
    }

    pub(crate) fn distinct(&mut self, items: &[Value]) -> Option<Vec<Value>> {
        let mut kept: Vec<Value> = Vec::new();
        for item in items {
            self.spend(0)?;
            if !kept.iter().any(|it| self.same(it, item)) {
                kept.push(item.clone());
            }
        }
        Some(kept)
    }
}

/// Equal, of the same type and in the same zone.
fn is(call: &mut Call) -> Option<Value> {
    let form = |value| (discriminant(value), time_of(value).map(|(_, zone)| zone_text(zone)));
    let (left, right) = (call.get(0), call.get(1));
    Some((form(left) == form(right) && call.run.same(left, right)).into())
}

fn positions(call: &mut Call) -> Option<Vec<Value>> {
    let found = call.list(0)?.iter().zip(1_usize..).filter(|(item, _)| call.run.same(item, call.get(1)));
    Some(found.map(|(_, position)| position.into()).collect())
}

fn sublist(call: &mut Call) -> Option<Value> {
    let items = call.list(0)?;
    let rest = items.get(position(call.get(1), items.len())?..)?;
    Some(rest.get(..call.or(2, rest.len(), |it| it.integer()?.try_into().ok())?)?.to_vec().into())
}

fn append(call: &mut Call) -> Option<Value> {
    let arguments = if call.form == ["*"] { call.list(0)? } else { call.arguments };
    let (list, more) = arguments.split_first()?;
    Some([list.items()?, more].concat().into())
}

fn concatenation(call: &mut Call) -> Option<Vec<Value>> {
    Some(call.list(0)?.iter().map(Value::items).collect::<Option<Vec<_>>>()?.concat())
}

/// Puts the third argument, if there is one, in the place of so many items.
fn splice(call: &mut Call, removed: usize) -> Option<Value> {
    let mut items = call.list(0)?.to_vec();
    let start = position(call.get(1), items.len())?;
    items.splice(start..start + removed, call.arguments.get(2).cloned());
    Some(items.into())
}

fn ask(call: &mut Call, first: &Value, second: &Value) -> Option<bool> {
    call.run.call(call.get(1), vec![(None, first.clone()), (None, second.clone())])?.truth()
}

fn replace(call: &mut Call) -> Option<Value> {
    let (Value::Function(_), new) = (call.get(1), call.get(2)) else { return splice(call, 1) };
    call.list(0)?.iter().map(|item| Some(if ask(call, item, new)? { new } else { item }.clone())).collect()
}

fn flatten(items: &[Value]) -> Vec<Value> {
    let (mut flat, mut pending) = (Vec::new(), Vec::from_iter(items.iter().rev()));
    while let Some(item) = pending.pop() {
        match item {
            Value::List(inner) => pending.extend(inner.iter().rev()),
            other => flat.push(other.clone()),
        }
    }
    flat
}

/// A merge sort, because the standard one may panic when a tenant's function is not a total order.
fn sort(items: &[Value], call: &mut Call) -> Option<Vec<Value>> {
    let mut runs: Vec<_> = items.iter().map(|item| vec![item.clone()]).collect();
    while runs.len() > 1 {
        let merged = runs.chunks(2).map(|pair| merge(&pair[0], pair.get(1).map_or(&[], Vec::as_slice), call));
        runs = merged.collect::<Option<_>>()?;
    }
    Some(runs.pop().unwrap_or_default())
}

fn merge<'a>(mut left: &'a [Value], mut right: &'a [Value], call: &mut Call) -> Option<Vec<Value>> {
    let mut merged = Vec::new();
    while let ([first, ..], [second, ..]) = (left, right) {
        let is_swapped = match call.arguments.len() {
            1 => call.run.compare(Comparison::Less, second, first)?,
            _ => ask(call, second, first)?,
        };
        merged.push(if is_swapped { &mut right } else { &mut left }.split_off_first()?.clone());
    }
    Some([&merged, left, right].concat())
}
