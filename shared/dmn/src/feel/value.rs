//! FEEL's values. Lists and contexts are shared, and know their size and depth without being walked.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use rust_decimal::Decimal;

use super::ast::{Comparison, Lambda};
use super::builtins::Builtin;

pub(crate) type Name = Arc<str>;
pub(crate) type Members = BTreeMap<Name, Value>;

/// What a value weighs besides its text.
pub(crate) const OVERHEAD: usize = 8;

#[derive(Debug, Clone, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Decimal),
    /// A number with more digits than a decimal has, such as an invoice key.
    Long(Arc<serde_json::Number>),
    Text(Arc<str>),
    Date(Date),
    Time(Time, Option<TimeZone>),
    DateTime(DateTime, Option<TimeZone>),
    Days(SignedDuration),
    Months(i64),
    List(Arc<Measured<Vec<Value>>>),
    Context(Arc<Measured<Members>>),
    Range(Arc<Measured<Range>>),
    Function(Arc<Measured<Closure>>),
    Builtin(&'static Builtin),
}

#[derive(Debug)]
pub(crate) struct Measured<T> {
    content: T,
    weight: usize,
    depth: usize,
}

impl<T> Deref for Measured<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}

#[derive(Debug)]
pub(crate) enum Range {
    /// Each end, and whether it is included.
    Interval([(Value, bool); 2]),
    Comparison(Comparison, Value),
}

impl Range {
    /// An end that is open to infinity is null.
    pub(crate) fn ends(&self) -> [(&Value, bool); 2] {
        let open = (&Value::Null, false);
        match self {
            Self::Interval(ends) => ends.each_ref().map(|(end, is_included)| (end, *is_included)),
            Self::Comparison(comparison, value) => {
                let end = (value, comparison.accepts(std::cmp::Ordering::Equal));
                match comparison {
                    Comparison::Less | Comparison::LessOrEqual => [open, end],
                    Comparison::Greater | Comparison::GreaterOrEqual => [end, open],
                    Comparison::Equal | Comparison::NotEqual => [end, end],
                }
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Closure {
    pub(crate) lambda: Arc<Lambda>,
    pub(crate) captured: Vec<(Name, Value)>,
    /// The context entry that it was defined as, by which it may call itself.
    pub(crate) own_name: Option<Name>,
}

/// The weight and the depth of whatever holds these values.
fn measure<'a>(values: impl IntoIterator<Item = &'a Value>) -> (usize, usize) {
    values.into_iter().fold((OVERHEAD, 1), |(weight, depth), value| {
        (weight.saturating_add(value.weight()), depth.max(value.depth() + 1))
    })
}

impl Value {
    /// Roughly its size in bytes, were nothing shared.
    pub(crate) fn weight(&self) -> usize {
        self.size().0
    }

    pub(crate) fn depth(&self) -> usize {
        self.size().1
    }

    fn size(&self) -> (usize, usize) {
        match self {
            Self::Text(text) => (OVERHEAD + text.len(), 0),
            Self::Long(number) => (OVERHEAD + number.as_str().len(), 0),
            Self::List(it) => (it.weight, it.depth),
            Self::Context(it) => (it.weight, it.depth),
            Self::Range(it) => (it.weight, it.depth),
            Self::Function(it) => (it.weight, it.depth),
            _ => (OVERHEAD, 0),
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn truth(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn members(&self) -> Option<&Members> {
        if let Self::Context(members) = self { Some(members) } else { None }
    }

    /// A list's items. Where FEEL wants a list, any other value is a list of one.
    pub(crate) fn items(&self) -> Option<&[Self]> {
        match self {
            Self::Null => None,
            Self::List(items) => Some(items),
            one => Some(std::slice::from_ref(one)),
        }
    }

    /// Where FEEL wants one value, a list of one is that value.
    pub(crate) fn single(&self) -> &Self {
        if let Some([only]) = self.items() { only } else { self }
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        let Self::Number(number) = self else { return None };
        i64::try_from(number.trunc().mantissa()).ok()
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Number(number.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Vec<Value>> for Value {
    fn from(content: Vec<Self>) -> Self {
        let (weight, depth) = measure(&content);
        Self::List(Measured { content, weight, depth }.into())
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl From<Members> for Value {
    fn from(content: Members) -> Self {
        let (weight, depth) = measure(content.values());
        let weight = content.keys().fold(weight, |weight, key| weight.saturating_add(key.len()));
        Self::Context(Measured { content, weight, depth }.into())
    }
}

impl From<Range> for Value {
    fn from(content: Range) -> Self {
        let (weight, depth) = measure(content.ends().map(|(end, _)| end));
        Self::Range(Measured { content, weight, depth }.into())
    }
}

impl From<Closure> for Value {
    /// Nothing walks what a function captured, except dropping it.
    fn from(content: Closure) -> Self {
        let (_, depth) = measure(content.captured.iter().map(|(_, value)| value));
        Self::Function(Measured { content, weight: OVERHEAD, depth }.into())
    }
}
