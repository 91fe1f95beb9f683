//! Rounding, mathematics and statistics.

use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};

use super::{Builtin, Call, LIST_OR_ITEMS, builtin};
use crate::feel::ast::Arithmetic::{self, Add, Divide, Multiply, Subtract};
use crate::feel::operators::negate;
use crate::feel::value::Value;

const SCALED: &[&[&str]] = &[&["n", "scale"]];
const MAYBE_SCALED: &[&[&str]] = &[&["n"], &["n", "scale"]];
const NUMBER: &[&[&str]] = &[&["number"]];

pub(super) static ALL: &[Builtin] = &[
    builtin("decimal", SCALED, |call| round(call, RoundingStrategy::MidpointNearestEven)),
    builtin("floor", MAYBE_SCALED, |call| round(call, RoundingStrategy::ToNegativeInfinity)),
    builtin("ceiling", MAYBE_SCALED, |call| round(call, RoundingStrategy::ToPositiveInfinity)),
    builtin("round up", MAYBE_SCALED, |call| round(call, RoundingStrategy::AwayFromZero)),
    builtin("round down", MAYBE_SCALED, |call| round(call, RoundingStrategy::ToZero)),
    builtin("round half up", MAYBE_SCALED, |call| round(call, RoundingStrategy::MidpointAwayFromZero)),
    builtin("round half down", MAYBE_SCALED, |call| round(call, RoundingStrategy::MidpointTowardZero)),
    builtin("abs", &[&["n"]], absolute),
    builtin("modulo", &[&["dividend", "divisor"]], modulo),
    builtin("sqrt", NUMBER, |call| square_root(call.number(0)?, call)),
    builtin("log", NUMBER, |call| real(call, |it| if it > 0.0 { it.ln() } else { f64::NAN })),
    builtin("exp", NUMBER, |call| real(call, f64::exp)),
    builtin("odd", NUMBER, |call| Some((call.number(0)?.checked_rem(Decimal::TWO)?.abs() == Decimal::ONE).into())),
    builtin("even", NUMBER, |call| Some(call.number(0)?.checked_rem(Decimal::TWO)?.is_zero().into())),
    builtin("number", &[&["from", "grouping separator", "decimal separator"], &["from"]], number),
    builtin("sum", LIST_OR_ITEMS, |call| fold(&numbers(call)?, Add, call).map(Value::Number)),
    builtin("product", LIST_OR_ITEMS, |call| fold(&numbers(call)?, Multiply, call).map(Value::Number)),
    builtin("mean", LIST_OR_ITEMS, |call| mean(&numbers(call)?, call).map(Value::Number)),
    builtin("median", LIST_OR_ITEMS, median),
    builtin("mode", LIST_OR_ITEMS, mode),
    builtin("stddev", LIST_OR_ITEMS, standard_deviation),
];

fn round(call: &mut Call, strategy: RoundingStrategy) -> Option<Value> {
    let scale = if call.arguments.len() == 1 { 0 } else { call.get(1).integer()? };
    // The range of scales that DMN allows.
    let (number, places) = (call.number(0)?, (-6111..=6176).contains(&scale).then_some(scale.unsigned_abs() as u32)?);
    if scale >= 0 {
        let mut rounded = number.round_dp_with_strategy(places, strategy);
        // An amount rounded to cents shows its cents.
        rounded.rescale(places.min(Decimal::MAX_SCALE));
        return Some(Value::Number(rounded));
    }
    let unit = call.run.compute(Arithmetic::Power, Decimal::TEN, places.into())?;
    let units = call.run.compute(Divide, number, unit)?.round_dp_with_strategy(0, strategy);
    call.run.compute(Multiply, units, unit).map(Value::Number)
}

fn absolute(call: &mut Call) -> Option<Value> {
    let is_negative = match call.get(0) {
        Value::Days(duration) => duration.is_negative(),
        Value::Months(months) => *months < 0,
        _ => return Some(Value::Number(call.number(0)?.abs())),
    };
    if is_negative { negate(call.get(0)) } else { Some(call.get(0).clone()) }
}

/// It has the divisor's sign.
fn modulo(call: &mut Call) -> Option<Value> {
    let (dividend, divisor) = (call.number(0)?, call.number(1)?);
    let remainder = dividend.checked_rem(divisor)?;
    let is_opposite = !remainder.is_zero() && remainder.is_sign_negative() != divisor.is_sign_negative();
    Some(Value::Number(if is_opposite { remainder.checked_add(divisor)? } else { remainder }))
}

fn real(call: &mut Call, function: fn(f64) -> f64) -> Option<Value> {
    let result = function(call.number(0)?.to_f64()?);
    call.run.approximate(result).map(Value::Number)
}

fn square_root(number: Decimal, call: &mut Call) -> Option<Value> {
    let guess = call.run.approximate(number.to_f64()?.sqrt())?;
    // One step of Newton's method doubles the digits that are right.
    let Some(quotient) = number.checked_div(guess) else { return Some(Value::Number(guess)) };
    mean(&[guess, quotient], call).map(Value::Number)
}

fn number(call: &mut Call) -> Option<Value> {
    let (grouping, point) = (call.or(1, "", Value::text)?, call.or(2, "", Value::text)?);
    if !["", " ", ",", "."].contains(&grouping)
        || !["", ",", "."].contains(&point)
        || !point.is_empty() && grouping == point
    {
        return None;
    }
    let text = call.text(0)?.replace(grouping, "");
    if point == "," && text.contains('.') {
        None
    } else {
        Value::numeral(&text.replace(if point.is_empty() { "." } else { point }, "."))
    }
}

fn numbers(call: &mut Call) -> Option<Vec<Decimal>> {
    call.list(0)?.iter().map(|item| call.run.decimal(item)).collect()
}

fn sorted(call: &mut Call) -> Option<Vec<Decimal>> {
    let mut numbers = numbers(call)?;
    numbers.sort();
    Some(numbers)
}

fn fold(numbers: &[Decimal], operator: Arithmetic, call: &mut Call) -> Option<Decimal> {
    let (first, rest) = numbers.split_first()?;
    rest.iter().try_fold(*first, |total, number| call.run.compute(operator, total, *number))
}

fn mean(numbers: &[Decimal], call: &mut Call) -> Option<Decimal> {
    let sum = fold(numbers, Add, call)?;
    call.run.compute(Divide, sum, numbers.len().into())
}

fn median(call: &mut Call) -> Option<Value> {
    let numbers = sorted(call)?;
    mean(numbers.get(numbers.len().checked_sub(1)? / 2..=numbers.len() / 2)?, call).map(Value::Number)
}

fn mode(call: &mut Call) -> Option<Value> {
    let numbers = sorted(call)?;
    let runs = numbers.chunk_by(Decimal::eq);
    let longest = runs.clone().map(<[_]>::len).max();
    Some(runs.filter(|run| Some(run.len()) == longest).map(|run| Value::Number(run[0])).collect())
}

/// Of a sample.
fn standard_deviation(call: &mut Call) -> Option<Value> {
    let numbers = numbers(call)?;
    let mean = mean(&numbers, call)?;
    let square = |number: &Decimal| {
        let deviation = call.run.compute(Subtract, *number, mean)?;
        call.run.compute(Multiply, deviation, deviation)
    };
    let sum = fold(&numbers.iter().map(square).collect::<Option<Vec<_>>>()?, Add, call)?;
    square_root(call.run.compute(Divide, sum, (numbers.len() - 1).into())?, call)
}
