//! Comparison and arithmetic. Nothing is converted, except a text that meets a date or a duration: JSON has no other way to hold one.

use std::cmp::Ordering;

use jiff::tz::TimeZone;
use rust_decimal::Decimal;
use rust_decimal::prelude::{FromPrimitive, ToPrimitive};

use super::ast::{Arithmetic, Comparison};
use super::temporal;
use super::value::Range;
use super::value::Value::{self, Bool, Context, Date, DateTime, Days, List, Long, Months, Null, Number, Text, Time};
use crate::run::Run;

pub(crate) fn order(left: &Value, right: &Value, zone: &TimeZone) -> Option<Ordering> {
    match (left, right) {
        (Number(left), Number(right)) => Some(left.cmp(right)),
        (Text(left), Text(right)) => Some(left.cmp(right)),
        (Number(_) | Long(_), Number(_) | Long(_)) => {
            esteira_expr::number::compare(&left.to_json(), &right.to_json()).ok()
        }
        (Date(left), Date(right)) => Some(left.cmp(right)),
        (Days(left), Days(right)) => Some(left.cmp(right)),
        (Months(left), Months(right)) => Some(left.cmp(right)),
        (Date(_) | DateTime(..), Date(_) | DateTime(..)) | (Time(..), Time(..)) => {
            Some(temporal::instant(left, zone)?.cmp(&temporal::instant(right, zone)?))
        }
        (Text(text), other) if is_temporal(other) => order(&temporal::parse(text)?, right, zone),
        (other, Text(_)) if is_temporal(other) => order(right, left, zone).map(Ordering::reverse),
        _ => None,
    }
}

fn is_temporal(value: &Value) -> bool {
    matches!(value, Date(_) | DateTime(..) | Time(..) | Days(_) | Months(_))
}

/// `None` for values of different types.
pub(crate) fn equal(left: &Value, right: &Value, zone: &TimeZone) -> Option<bool> {
    let same = |left, right| equal(left, right, zone) == Some(true);
    Some(match (left, right) {
        (Null, other) | (other, Null) => other.is_null(),
        (Bool(left), Bool(right)) => left == right,
        (Text(left), Text(right)) => left == right,
        (List(left), List(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(a, b)| same(a, b))
        }
        (Context(left), Context(right)) => {
            left.keys().eq(right.keys()) && left.values().zip(right.values()).all(|(a, b)| same(a, b))
        }
        (Value::Range(left), Value::Range(right)) => {
            let comparison = |range: &Range| if let Range::Comparison(it, _) = range { Some(*it) } else { None };
            comparison(left) == comparison(right)
                && left.ends().into_iter().zip(right.ends()).all(|(a, b)| a.1 == b.1 && same(a.0, b.0))
        }
        _ => order(left, right, zone)?.is_eq(),
    })
}

pub(crate) fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

pub(crate) fn or(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(true) || right == Some(true) { Some(true) } else { left.and(right) }
}

pub(crate) fn negate(value: &Value) -> Option<Value> {
    match value {
        Number(number) => Some(Number(-number)),
        Long(digits) => Value::numeral(&format!("-{digits}").replace("--", "")),
        Days(duration) => duration.checked_neg().map(Days),
        Months(months) => months.checked_neg().map(Months),
        _ => None,
    }
}

impl Run<'_> {
    pub(crate) fn compare(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Option<bool> {
        self.spend(left.weight().min(right.weight()))?;
        let is_parsed = match (left, right) {
            (Long(_), _) | (_, Long(_)) => true,
            (Text(_), other) | (other, Text(_)) => is_temporal(other),
            _ => false,
        };
        if is_parsed {
            self.spend(left.weight() + right.weight())?;
        }
        match comparison {
            Comparison::Equal => equal(left, right, self.zone()),
            Comparison::NotEqual => equal(left, right, self.zone()).map(|is_equal| !is_equal),
            _ => order(left, right, self.zone()).map(|ordering| comparison.accepts(ordering)),
        }
    }

    pub(crate) fn same(&mut self, left: &Value, right: &Value) -> bool {
        self.compare(Comparison::Equal, left, right) == Some(true)
    }

    pub(crate) fn is_within(&mut self, value: &Value, [start, end]: [(&Value, bool); 2]) -> Option<bool> {
        let before = |is_included| if is_included { Comparison::LessOrEqual } else { Comparison::Less };
        and(self.compare(before(start.1), start.0, value), self.compare(before(end.1), value, end.0))
    }

    /// A number to compute on. Digits after the point may be rounded off, but a key that is too long never is.
    pub(crate) fn decimal(&mut self, value: &Value) -> Option<Decimal> {
        match value {
            Number(number) => Some(*number),
            Long(digits) => self.fitting(
                digits
                    .as_str()
                    .get(..digits.as_str().len().min(64))
                    .filter(|_| !digits.as_str().contains(['e', 'E']))
                    .and_then(|it| it.parse().ok()),
            ),
            _ => None,
        }
    }

    /// An overflow stops the evaluation: as a null it would pass for "no amount".
    pub(crate) fn fitting(&mut self, number: Option<Decimal>) -> Option<Decimal> {
        number.or_else(|| self.fail("number_too_long", "um número passa de 28 dígitos, o limite para cálculos"))
    }

    /// A text as the date, time or duration that it spells. Any other value is left as it is.
    pub(crate) fn temporal(&mut self, value: &Value) -> Option<Value> {
        self.spend(value.weight())?;
        value.text().map_or_else(|| Some(value.clone()), temporal::parse)
    }

    pub(crate) fn arithmetic(&mut self, operator: Arithmetic, left: &Value, right: &Value) -> Option<Value> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        match (operator, left, right) {
            (_, Number(_) | Long(_), Number(_) | Long(_)) => {
                let (left, right) = (self.decimal(left)?, self.decimal(right)?);
                self.compute(operator, left, right).map(Number)
            }
            (Add, Text(left), Text(right)) => self.keep([&**left, right].concat().into()),
            (Add | Subtract, Text(_), other) | (Add | Subtract, other, Text(_))
                if is_temporal(other) || other.text().is_some() =>
            {
                let (left, right) = (self.temporal(left)?, self.temporal(right)?);
                self.arithmetic(operator, &left, &right)
            }
            (Add, Days(left), Days(right)) => temporal::nanoseconds(left.as_nanos() + right.as_nanos()),
            (Add, Months(left), Months(right)) => left.checked_add(*right).map(Months),
            (Add, moment, duration @ (Days(_) | Months(_))) | (Add, duration @ (Days(_) | Months(_)), moment) => {
                temporal::add(moment, duration)
            }
            (Subtract, _, Days(_) | Months(_)) => self.arithmetic(Add, left, &negate(right)?),
            (Subtract, _, _) => temporal::difference(left, right),
            (Multiply, Number(_), Days(_) | Months(_)) => self.arithmetic(Multiply, right, left),
            (Multiply | Divide, Days(_) | Months(_), Number(factor)) => {
                let length = self.compute(operator, length(left)?, *factor)?.trunc().mantissa();
                if let Days(_) = left { temporal::nanoseconds(length) } else { length.try_into().ok().map(Months) }
            }
            (Divide, Days(_), Days(_)) | (Divide, Months(_), Months(_)) => {
                self.compute(Divide, length(left)?, length(right)?).map(Number)
            }
            _ => None,
        }
    }

    pub(crate) fn compute(&mut self, operator: Arithmetic, left: Decimal, right: Decimal) -> Option<Decimal> {
        let result = match operator {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Divide if right.is_zero() => return None,
            Arithmetic::Divide => left.checked_div(right).map(|quotient| quotient.normalize()),
            Arithmetic::Power if left.is_zero() && right < Decimal::ZERO => return None,
            Arithmetic::Power if right.is_integer() => {
                self.spend(500)?;
                power(left, right.trunc().mantissa())
            }
            Arithmetic::Power => return self.approximate(left.to_f64()?.powf(right.to_f64()?)),
        };
        self.fitting(result)
    }

    /// For results that are irrational anyway.
    pub(crate) fn approximate(&mut self, number: f64) -> Option<Decimal> {
        if number.is_nan() { None } else { self.fitting(Decimal::from_f64(number)) }
    }
}

/// In nanoseconds or in months.
fn length(duration: &Value) -> Option<Decimal> {
    match duration {
        Days(duration) => Decimal::from_i128(duration.as_nanos()),
        Months(months) => Some((*months).into()),
        _ => None,
    }
}

fn power(base: Decimal, exponent: i128) -> Option<Decimal> {
    let base = if exponent < 0 { Decimal::ONE.checked_div(base)? } else { base };
    let exponent = exponent.unsigned_abs();
    let result = (0..u128::BITS - exponent.leading_zeros()).rev().try_fold(Decimal::ONE, |result, bit| {
        result.checked_mul(result)?.checked_mul(if exponent >> bit & 1 == 1 { base } else { Decimal::ONE })
    });
    result.map(|it| it.normalize())
}
