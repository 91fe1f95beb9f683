//! The methods that change a list or a map. Values are not references here, so these are allowed only on a variable
//! or on a member of one, which is changed in place.

use serde_json::Value;

use crate::coerce::{to_index, to_text};
use crate::error::Error;
use crate::limits::{Budget, MAX_VALUE_DEPTH, check_name, too_deep, weigh};
use crate::methods::{out_of_bounds, wrong_receiver};
use crate::operators::same;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Mutator {
    Add,
    Insert,
    AddAll,
    Put,
    Remove,
    Clear,
}

impl Mutator {
    pub(crate) fn find(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("add", 1) => Self::Add,
            ("add" | "insert", 2) => Self::Insert,
            ("addAll" | "putAll" | "setAll", 1) => Self::AddAll,
            ("put" | "set", 2) => Self::Put,
            ("remove", 1) => Self::Remove,
            ("clear" | "removeAll", 0) => Self::Clear,
            _ => return None,
        })
    }

    /// The most weight that it adds to a target `depth` levels into a variable, which must not become too deep.
    pub(crate) fn growth(self, arguments: &[Value], depth: usize) -> Result<usize, Error> {
        let depth = match self {
            Self::Remove | Self::Clear => return Ok(0),
            Self::AddAll => depth,
            Self::Add | Self::Insert | Self::Put => depth + 1,
        };
        let weight = |argument| weigh(argument, MAX_VALUE_DEPTH.checked_sub(depth)?).ok();
        arguments.iter().map(weight).sum::<Option<_>>().ok_or_else(|| too_deep(MAX_VALUE_DEPTH))
    }

    /// Returns what Java's collections do.
    pub(crate) fn apply(self, target: &mut Value, arguments: Vec<Value>, budget: &mut Budget) -> Result<Value, Error> {
        if let (Self::Insert | Self::Remove, Value::Array(items)) = (self, &*target) {
            // The items that follow are moved, but not gone through.
            budget.spend(items.len() / 8)?;
        }
        let mut arguments = arguments.into_iter();
        let (first, second) = (arguments.next().unwrap_or_default(), arguments.next().unwrap_or_default());
        let below = |index: &Value, end| to_index(index)?.filter(|index| *index < end).ok_or_else(out_of_bounds);
        match (self, target, first) {
            (Self::Add, Value::Array(items), item) => {
                items.push(item);
                return Ok(true.into());
            }
            (Self::Insert, Value::Array(items), index) => items.insert(below(&index, items.len() + 1)?, second),
            (Self::AddAll, Value::Array(items), Value::Array(more)) => {
                let is_changed = !more.is_empty();
                items.extend(more);
                return Ok(is_changed.into());
            }
            (Self::AddAll, Value::Object(members), Value::Object(more)) => members.extend(more),
            (Self::Put, Value::Array(items), index) => {
                let index = below(&index, items.len())?;
                return Ok(std::mem::replace(&mut items[index], second));
            }
            (Self::Put, Value::Object(members), key) => {
                let key = to_text(&key);
                check_name(&key)?;
                return Ok(members.insert(key.into(), second).unwrap_or_default());
            }
            (Self::Remove, Value::Array(items), index @ Value::Number(_)) => {
                return Ok(items.remove(below(&index, items.len())?));
            }
            (Self::Remove, Value::Array(items), unwanted) => {
                let index = items.iter().position(|item| same(item, &unwanted));
                items
                    .iter()
                    .take(index.map_or(usize::MAX, |index| index + 1))
                    .try_for_each(|item| budget.read(item))?;
                return Ok(index.map(|index| items.remove(index)).is_some().into());
            }
            (Self::Remove, Value::Object(members), key) => {
                return Ok(members.remove(&*to_text(&key)).unwrap_or_default());
            }
            (Self::Clear, Value::Array(items), _) => items.clear(),
            (Self::Clear, Value::Object(members), _) => members.clear(),
            (_, other, _) => return Err(wrong_receiver(other)),
        }
        Ok(Value::Null)
    }
}

/// The member to change, which must exist: a change to nothing would be lost in silence.
pub(crate) fn member<'a>(base: &'a mut Value, key: &Value) -> Result<&'a mut Value, Error> {
    let found = match base {
        Value::Array(items) => to_index(key)?.and_then(|index| items.get_mut(index)),
        other => other.get_mut(&*to_text(key)),
    };
    found.ok_or_else(|| wrong_receiver(&Value::Null))
}
