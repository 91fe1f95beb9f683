//! What the operators do, with JUEL's rules for operands of different types.

use std::cmp::Ordering;

use jiff::tz::TimeZone;
use serde_json::Value;

use crate::ast::{Arithmetic, Binary, Unary};
use crate::coerce::{describe, to_bool, to_decimal, to_index, to_text};
use crate::error::{Error, excerpt};
use crate::{dates, number};

pub(crate) fn unary(operator: Unary, operand: &Value) -> Result<Value, Error> {
    match operator {
        Unary::Negate => number::to_value(-to_decimal(operand)?),
        Unary::Not => Ok((!to_bool(operand)?).into()),
        Unary::Empty => Ok(is_empty(operand).into()),
    }
}

pub(crate) fn binary(operator: Binary, left: &Value, right: &Value, zone: &TimeZone) -> Result<Value, Error> {
    Ok(Value::Bool(match operator {
        Binary::Or => to_bool(left)? || to_bool(right)?,
        Binary::And => to_bool(left)? && to_bool(right)?,
        Binary::Equal => equal(left, right, zone)?,
        Binary::NotEqual => !equal(left, right, zone)?,
        Binary::Compare(accepts) => order(left, right, zone)?.is_some_and(accepts),
        Binary::Arithmetic(operator) => return arithmetic(operator, left, right),
    }))
}

/// `base.key` or `base[key]`. What is absent is null, as is any member of null.
pub(crate) fn member<'a>(base: &'a Value, key: &Value) -> Result<&'a Value, Error> {
    let found = match (base, key) {
        (Value::Null, _) | (_, Value::Null) => None,
        (Value::Object(members), _) => members.get(&*to_text(key)),
        (Value::Array(items), _) => to_index(key)?.and_then(|index| items.get(index)),
        _ => {
            let message = format!("{} não tem a propriedade '{}'", describe(base), excerpt(&to_text(key)));
            return Err(Error::failed(message));
        }
    };
    Ok(found.unwrap_or(&Value::Null))
}

pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(crate) fn equal(left: &Value, right: &Value, zone: &TimeZone) -> Result<bool, Error> {
    Ok(match (left, right) {
        (Value::Null, other) | (other, Value::Null) => other.is_null(),
        (Value::Number(_), _) | (_, Value::Number(_)) => number::compare(left, right)?.is_eq(),
        (Value::Bool(_), _) | (_, Value::Bool(_)) => to_bool(left)? == to_bool(right)?,
        (Value::String(_), _) | (_, Value::String(_)) => compare_texts(left, right, zone).is_eq(),
        _ => same(left, right),
    })
}

/// Java's `equals`: no coercion, except that `1` and `1.0` are one number.
pub(crate) fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(_), Value::Number(_)) => number::compare(left, right).is_ok_and(Ordering::is_eq),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len() && left.iter().all(|(key, item)| right.get(key).is_some_and(|it| same(item, it)))
        }
        _ => left == right,
    }
}

/// `None` when only one side is null, which makes every comparison false.
pub(crate) fn order(left: &Value, right: &Value, zone: &TimeZone) -> Result<Option<Ordering>, Error> {
    Ok(Some(match (left, right) {
        (Value::Null, Value::Null) => Ordering::Equal,
        (Value::Null, _) | (_, Value::Null) => return Ok(None),
        (Value::Number(_), _) | (_, Value::Number(_)) => number::compare(left, right)?,
        (Value::String(_), _) | (_, Value::String(_)) => compare_texts(left, right, zone),
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        _ => return Err(Error::failed(format!("não é possível comparar {} com {}", describe(left), describe(right)))),
    }))
}

/// Two dates compare as the instants that they name.
fn compare_texts(left: &Value, right: &Value, zone: &TimeZone) -> Ordering {
    let (left, right) = (to_text(left), to_text(right));
    dates::compare(&left, &right, zone).unwrap_or_else(|| left.cmp(&right))
}

fn arithmetic(operator: Arithmetic, left: &Value, right: &Value) -> Result<Value, Error> {
    if left.is_null() && right.is_null() {
        return Ok(0.into());
    }
    let (left, right) = (to_decimal(left)?, to_decimal(right)?);
    let result = match operator {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide | Arithmetic::Remainder if right.is_zero() => return Err(Error::failed("divisão por zero")),
        Arithmetic::Divide => left.checked_div(right).map(|quotient| quotient.normalize()),
        Arithmetic::Remainder => left.checked_rem(right),
    };
    number::to_value(result.ok_or_else(number::out_of_range)?)
}
