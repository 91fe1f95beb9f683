//! Conditions on other fields, and how two values compare.

use std::cmp::Ordering;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde_json::{Number, Value};

use crate::field::{is_filled, items, one_or_many};

/// Longer than any decimal or time, so that no time is spent parsing a long text.
const LONGEST_PARSED: usize = 64;

pub enum Rule<'s> {
    Test { field: &'s str, operator: Operator, value: &'s Value },
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Equal,
    Greater,
    Less,
    /// The field's value, or one of them, is in the rule's list.
    Among,
    /// The field has the rule's value: alone, in a list, or as a ticked box.
    Holds,
    Filled,
}

impl Rule<'_> {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// `read` gives a field's value. It is told how many values that will be compared with, and may refuse.
    pub fn holds<'v, E>(&self, read: &mut impl FnMut(&str, usize) -> Result<&'v Value, E>) -> Result<bool, E> {
        let mut count =
            |rules: &[Self]| rules.iter().map(|rule| rule.holds(read).map(usize::from)).sum::<Result<usize, E>>();
        Ok(match self {
            Self::Test { field, operator, value } => operator.applies(read(field, 1 + items(value).len())?, value),
            Self::Not(rule) => !rule.holds(read)?,
            Self::All(rules) => count(rules)? == rules.len(),
            Self::Any(rules) => count(rules)? > 0,
        })
    }
}

impl Operator {
    fn applies(self, found: &Value, given: &Value) -> bool {
        let has = |wanted| one_or_many(found).iter().any(|each| equal(each, wanted));
        match self {
            Self::Equal => equal(found, given),
            Self::Greater => compare(found, given) == Some(Ordering::Greater),
            Self::Less => compare(found, given) == Some(Ordering::Less),
            Self::Among => items(given).iter().any(has),
            Self::Holds => has(given) || given.as_str().is_some_and(|option| found[option] == true),
            Self::Filled => is_filled(found),
        }
    }
}

/// A browser gives numbers and booleans as text. Two texts are equal only to the letter: `01` is not `1`.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Bool(truth), Value::String(text)) | (Value::String(text), Value::Bool(truth)) => {
            text.parse() == Ok(*truth)
        }
        (Value::Number(_), _) | (_, Value::Number(_)) => left == right || compare(left, right) == Some(Ordering::Equal),
        _ => left == right,
    }
}

/// Numbers by value, times by the moment, and other texts, ISO dates among them, by their characters.
pub fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    if let (Some(left), Some(right)) = (decimal(left), decimal(right)) {
        return Some(left.cmp(&right));
    }
    if let (Value::Number(left), Value::Number(right)) = (left, right) {
        // Too long for a decimal. As floats they can be told apart, but never shown to be equal.
        let float = |number: &Number| short(number.as_str())?.parse::<f64>().ok();
        return float(left)?.partial_cmp(&float(right)?).filter(|order| order.is_ne());
    }
    let (left, right) = (left.as_str()?, right.as_str()?);
    let moment = |text| short(text)?.parse::<Timestamp>().ok();
    match (moment(left), moment(right)) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => (!left.is_empty()).then(|| left.cmp(right)),
    }
}

pub fn decimal(value: &Value) -> Option<Decimal> {
    let text = short(value.as_number().map(|number| number.as_str()).or(value.as_str())?)?;
    text.parse().or_else(|_| Decimal::from_scientific(text)).ok()
}

fn short(text: &str) -> Option<&str> {
    (text.len() <= LONGEST_PARSED).then_some(text)
}
