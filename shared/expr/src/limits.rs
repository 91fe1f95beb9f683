//! Bounds on what a tenant's expression can cost.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use crate::error::{Error, excerpt};

/// Bytes of a text that holds expressions.
pub(crate) const MAX_SOURCE: usize = 16 << 10;
/// Nesting of an expression. Parsing and evaluation recurse on this and on nothing else.
pub(crate) const MAX_NESTING: usize = 32;
pub(crate) const MAX_VALUE_DEPTH: usize = 64;
const MAX_VALUE_WEIGHT: usize = 4 << 20;
/// What a value weighs besides its text, so that a list of nulls is not free.
pub(crate) const VALUE_OVERHEAD: usize = 8;
/// How much a variable may grow in place before it is weighed again, since it may have been replaced meanwhile.
const MAX_UNWEIGHED: usize = 1 << 20;

/// Work that may still be done, in bytes read or produced. One budget spans many evaluations, which stops
/// a loop whose every turn is legal but expensive.
#[derive(Debug, Clone)]
pub struct Budget {
    left: usize,
    /// Processor time, the last resort for work of scripts that `left` does not see. Only this depends on the machine.
    pub(crate) script_time: Duration,
    /// By name, how much may be added to a variable without weighing it.
    room: BTreeMap<String, usize>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { left: 64 << 20, script_time: Duration::from_secs(2), room: BTreeMap::new() }
    }
}

impl Budget {
    pub fn with_script_time(self, script_time: Duration) -> Self {
        Self { script_time, ..self }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    pub fn spend(&mut self, amount: usize) -> Result<(), Error> {
        let left = self.left.checked_sub(amount);
        self.left = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| {
            Error::new("budget_exceeded", "as expressões processaram dados demais de uma só vez; há um laço sem fim?")
        })
    }

    /// Pays for going through a value, whatever its size.
    pub(crate) fn read(&mut self, value: &Value) -> Result<(), Error> {
        self.spend(weigh(value, usize::MAX)?)
    }

    /// Pays for a value that evaluation gives out, which must be within the limits.
    pub(crate) fn produce(&mut self, value: &Value) -> Result<(), Error> {
        let weight = weigh(value, MAX_VALUE_DEPTH)?;
        check_size(weight)?;
        self.spend(weight)
    }

    /// Refuses to let a variable grow too large. Weighing it for every item would make collecting quadratic.
    pub(crate) fn grow(&mut self, name: &str, variable: &Value, growth: usize) -> Result<(), Error> {
        if growth == 0 {
            return Ok(());
        }
        if let Some(room) = self.room.get_mut(name).filter(|room| **room >= growth) {
            *room -= growth;
            return Ok(());
        }
        let weight = weigh(variable, usize::MAX)? + growth;
        self.spend(weight)?;
        check_size(weight)?;
        self.room.insert(name.to_owned(), MAX_UNWEIGHED.min(MAX_VALUE_WEIGHT - weight));
        Ok(())
    }
}

pub(crate) fn check_size(weight: usize) -> Result<(), Error> {
    if weight > MAX_VALUE_WEIGHT {
        return Err(Error::new("value_too_large", format!("o valor passa do limite de {} MB", MAX_VALUE_WEIGHT >> 20)));
    }
    Ok(())
}

/// Refuses the keys that serde_json keeps for itself: an object with one would be saved but not load again.
pub fn check_name(name: &str) -> Result<(), Error> {
    if name.starts_with("$serde_json::") {
        return Err(Error::new("reserved_name", format!("o nome '{}' é reservado", excerpt(name))));
    }
    Ok(())
}

/// Roughly a value's size in bytes. Fails if its lists and objects nest deeper than `max_depth`.
pub fn weigh(value: &Value, max_depth: usize) -> Result<usize, Error> {
    weigh_within(value, max_depth).ok_or_else(|| too_deep(max_depth))
}

pub(crate) fn too_deep(max_depth: usize) -> Error {
    Error::new("value_too_deep", format!("o valor tem mais de {max_depth} níveis de aninhamento"))
}

fn weigh_within(value: &Value, levels: usize) -> Option<usize> {
    let content = match value {
        Value::Null | Value::Bool(_) => 0,
        Value::Number(number) => number.as_str().len(),
        Value::String(text) => text.len(),
        Value::Array(items) => {
            let levels = levels.checked_sub(1)?;
            items.iter().map(|item| weigh_within(item, levels)).sum::<Option<_>>()?
        }
        Value::Object(members) => {
            let levels = levels.checked_sub(1)?;
            members.iter().map(|(key, item)| Some(key.len() + weigh_within(item, levels)?)).sum::<Option<_>>()?
        }
    };
    Some(VALUE_OVERHEAD + content)
}
