//! Values to and from JSON and text. Numbers keep their digits, and dates are ISO 8601 texts.

use std::fmt::{self, Display, Formatter};

use rust_decimal::Decimal;
use serde_json::{Number, Value as Json};

use super::ast::Comparison;
use super::temporal;
use super::value::{Members, Range, Value};

impl Value {
    /// A numeral as FEEL or JSON writes it.
    pub(crate) fn numeral(text: &str) -> Option<Self> {
        let json = esteira_expr::number::literal(text.strip_prefix('-').unwrap_or(text))?;
        let number: Number = format!("{}{json}", if text.starts_with('-') { "-" } else { "" }).parse().ok()?;
        Some(Self::from_number(&number))
    }

    fn from_number(number: &Number) -> Self {
        let exact = number.as_i64().map(Decimal::from).or_else(|| esteira_expr::number::exact(number));
        exact.map_or_else(|| Self::Long(number.clone().into()), Self::Number)
    }

    pub(crate) fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::from_number(number),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Self::from_json).collect(),
            Json::Object(members) => {
                Members::from_iter(members.iter().map(|(key, it)| (key.as_str().into(), Self::from_json(it)))).into()
            }
        }
    }

    pub(crate) fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Function(_) | Self::Builtin(_) => Json::Null,
            Self::Bool(truth) => Json::Bool(*truth),
            Self::Number(number) => esteira_expr::number::to_value(*number).unwrap_or_default(),
            Self::Long(number) => Json::Number(Number::clone(number)),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Context(members) => {
                let storable = members.iter().filter(|(key, _)| esteira_expr::check_name(key).is_ok());
                storable.map(|(key, it)| (key.to_string(), it.to_json())).collect()
            }
            other => other.to_string().into(),
        }
    }
}

/// A value inside another, where a text has its quotes.
pub(crate) struct Quoted<'a>(pub(crate) &'a Value);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Value::Text(text) = self.0 { Json::from(&**text).fmt(f) } else { self.0.fmt(f) }
    }
}

/// What FEEL's `string()` gives.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Number(_) | Self::Long(_) => self.to_json().fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::Date(date) => f.write_str(&temporal::date_text(*date)),
            Self::Time(time, zone) => write!(f, "{time}{}", temporal::zone_text(zone.as_ref())),
            Self::DateTime(at, zone) => write!(f, "{}T{}", Self::Date(at.date()), Self::Time(at.time(), zone.clone())),
            Self::Days(duration) => f.write_str(&temporal::days_text(*duration)),
            Self::Months(months) => f.write_str(&temporal::months_text(*months)),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(|it| Quoted(it).to_string())).join(", "))
            }
            Self::Context(members) => {
                let entries = members.iter().map(|(key, it)| format!("{key}: {}", Quoted(it)));
                write!(f, "{{{}}}", Vec::from_iter(entries).join(", "))
            }
            Self::Range(range) => match &***range {
                Range::Interval([(start, has_start), (end, has_end)]) => {
                    let (opener, closer) = (if *has_start { '[' } else { '(' }, if *has_end { ']' } else { ')' });
                    write!(f, "{opener}{}..{}{closer}", Quoted(start), Quoted(end))
                }
                Range::Comparison(comparison, value) => {
                    let symbol = Comparison::SYMBOLS.iter().find(|(_, it)| it == comparison).map_or("", |it| it.0);
                    write!(f, "{symbol} {}", Quoted(value))
                }
            },
            Self::Function(_) | Self::Builtin(_) => f.write_str("function"),
        }
    }
}
