//! Bounds on what a tenant's expression can cost.

use serde_json::Value;

use crate::error::{Error, excerpt};

/// Bytes of a text that holds expressions.
pub(crate) const MAX_SOURCE: usize = 16 << 10;
/// Nesting of an expression. Parsing and evaluation recurse on this and on nothing else.
pub(crate) const MAX_NESTING: usize = 32;
const MAX_VALUE_DEPTH: usize = 64;
const MAX_VALUE_WEIGHT: usize = 4 << 20;
/// What a value weighs besides its text, so that a list of nulls is not free.
pub(crate) const VALUE_OVERHEAD: usize = 8;

/// Work that may still be done, in bytes read or produced. One budget spans many evaluations, which stops
/// a loop whose every turn is legal but expensive.
#[derive(Debug, Clone)]
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(64 << 20)
    }
}

impl Budget {
    pub fn left(&self) -> usize {
        self.0
    }

    pub fn spend(&mut self, amount: usize) -> Result<(), Error> {
        let left = self.0.checked_sub(amount);
        self.0 = left.unwrap_or(0);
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
    weigh_within(value, max_depth)
        .ok_or_else(|| Error::new("value_too_deep", format!("o valor tem mais de {max_depth} níveis de aninhamento")))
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
