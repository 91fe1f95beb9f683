//! JUEL's conversions between types.

use std::borrow::Cow;

use rust_decimal::Decimal;
use serde_json::Value;

use crate::error::{Error, excerpt};
use crate::number::Numeral;

/// Null is the empty text; lists and objects are their JSON.
pub fn to_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Number(number) => number.as_str().into(),
        other => other.to_string().into(),
    }
}

pub(crate) fn to_bool(value: &Value) -> Result<bool, Error> {
    match value {
        Value::Null => Ok(false),
        Value::Bool(truth) => Ok(*truth),
        Value::String(text) => Ok(text.eq_ignore_ascii_case("true")),
        other => Err(mismatch(other, "booleano")),
    }
}

pub(crate) fn to_numeral(value: &Value) -> Result<Numeral<'_>, Error> {
    let numeral = match value {
        Value::Number(number) => Numeral::parse(number.as_str()),
        Value::String(text) if !text.is_empty() => Numeral::parse(text.trim()),
        Value::Null | Value::String(_) => Numeral::parse("0"),
        _ => None,
    };
    numeral.ok_or_else(|| mismatch(value, "número"))
}

pub(crate) fn to_decimal(value: &Value) -> Result<Decimal, Error> {
    to_numeral(value)?.decimal()
}

/// `None` for a number that no list or text could have as a position.
pub(crate) fn to_index(value: &Value) -> Result<Option<usize>, Error> {
    Ok(usize::try_from(to_decimal(value)?.trunc().mantissa()).ok())
}

fn mismatch(value: &Value, wanted: &str) -> Error {
    Error::failed(format!("não é possível converter {} em {wanted}", describe(value)))
}

pub(crate) fn describe(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(truth) => format!("o booleano {truth}"),
        Value::Number(number) => format!("o número {}", excerpt(number.as_str())),
        Value::String(text) => format!("o texto '{}'", excerpt(text)),
        Value::Array(_) => "uma lista".to_owned(),
        Value::Object(_) => "um objeto".to_owned(),
    }
}
