//! The allow-list of methods: those of Java's strings, lists, maps, numbers and dates, and of Jackson's nodes,
//! that models commonly call. None changes its receiver. Positions in a text count characters.

use std::borrow::Cow;
use std::cmp::Ordering;

use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};
use rust_decimal::Decimal;
use serde_json::{Map, Value};

use crate::coerce::{describe, to_bool, to_decimal, to_index, to_text};
use crate::dates::{self, Moment};
use crate::environment::Environment;
use crate::error::{Error, excerpt};
use crate::limits::{Budget, check_size, weigh};
use crate::operators::{is_empty, member, order, same};
use crate::{number, patterns};

type Outcome = Result<Value, Error>;

#[derive(Debug)]
pub(crate) struct Method {
    pub(crate) name: &'static str,
    body: Body,
}

/// A method's code, by how many arguments it takes.
#[derive(Debug)]
enum Body {
    Zero(fn(&Value) -> Outcome),
    One(fn(&Value, &Value) -> Outcome),
    Two(fn(&Value, &Value, &Value) -> Outcome),
    /// Takes so many arguments, and needs the time zone or the budget.
    Full(usize, fn(&Value, &mut Call) -> Outcome),
}

/// What a method or a function is given.
pub(crate) struct Call<'a> {
    pub(crate) arguments: &'a [Cow<'a, Value>],
    pub(crate) environment: &'a dyn Environment,
    pub(crate) budget: &'a mut Budget,
}

impl<'a> Call<'a> {
    pub(crate) fn argument(&self, index: usize) -> &'a Value {
        self.arguments.get(index).map_or(&Value::Null, AsRef::as_ref)
    }

    pub(crate) fn zone(&self) -> &'a TimeZone {
        self.environment.zone()
    }

    pub(crate) fn local_time(&self) -> ZonedDateTime {
        self.environment.now().to_zoned_datetime(self.zone().clone())
    }
}

use Body::{Full, One, Two, Zero};

const fn method(name: &'static str, body: Body) -> Method {
    Method { name, body }
}

static METHODS: &[Method] = &[
    // Any value.
    method("equals", One(|it, other| Ok(same(it, other).into()))),
    method(
        "compareTo",
        Full(1, |it, call| Ok(order(it, call.argument(0), call.zone())?.map(|ordering| ordering as i8).into())),
    ),
    method("toString", Zero(as_text)),
    method("asText", Zero(as_text)),
    method("asBoolean", Zero(|it| Ok(to_bool(it)?.into()))),
    method("textValue", Zero(|it| Ok(it.as_str().into()))),
    method("booleanValue", Zero(|it| Ok(to_bool(it)?.into()))),
    // Numbers.
    method("abs", Zero(|it| number::to_value(to_decimal(it)?.abs()))),
    method("negate", Zero(|it| number::to_value(-to_decimal(it)?))),
    method("signum", Zero(|it| Ok((to_decimal(it)?.cmp(&Decimal::ZERO) as i8).into()))),
    method("intValue", Zero(as_integer)),
    method("longValue", Zero(as_integer)),
    method("asInt", Zero(as_integer)),
    method("asLong", Zero(as_integer)),
    method("doubleValue", Zero(as_number)),
    method("asDouble", Zero(as_number)),
    // Texts and lists.
    method("isEmpty", Zero(|it| Ok(is_empty(it).into()))),
    method("contains", One(|it, wanted| Ok(index_of(it, wanted)?.is_some().into()))),
    method("indexOf", One(|it, wanted| Ok(position(index_of(it, wanted)?)))),
    // Texts.
    method("length", Zero(|it| Ok(text(it)?.chars().count().into()))),
    method("isBlank", Zero(|it| Ok(text(it)?.trim().is_empty().into()))),
    method("trim", Zero(|it| Ok(text(it)?.trim().into()))),
    method("toUpperCase", Zero(|it| Ok(text(it)?.to_uppercase().into()))),
    method("toLowerCase", Zero(|it| Ok(text(it)?.to_lowercase().into()))),
    method("startsWith", One(|it, prefix| Ok(text(it)?.starts_with(&*to_text(prefix)).into()))),
    method("endsWith", One(|it, suffix| Ok(text(it)?.ends_with(&*to_text(suffix)).into()))),
    method("equalsIgnoreCase", One(|it, other| Ok((text(it)?.to_lowercase() == to_text(other).to_lowercase()).into()))),
    method("lastIndexOf", One(last_index_of)),
    method("concat", One(|it, suffix| Ok([text(it)?, &to_text(suffix)].concat().into()))),
    method("charAt", One(char_at)),
    method("substring", One(|it, from| substring(it, from, &text(it)?.chars().count().into()))),
    method("substring", Two(substring)),
    method("replace", Two(replace)),
    method("strip", Zero(|it| Ok(text(it)?.trim().into()))),
    method("repeat", One(repeat)),
    method("split", Full(1, |it, call| patterns::split(text(it)?, call.argument(0), call.budget))),
    method("matches", Full(1, |it, call| patterns::matches(text(it)?, call.argument(0), call.budget))),
    method("replaceAll", Full(2, |it, call| replace_matches(it, call, usize::MAX))),
    method("replaceFirst", Full(2, |it, call| replace_matches(it, call, 1))),
    // Dates.
    method("before", Full(1, |it, call| is_when(it, call, Ordering::Less))),
    method("isBefore", Full(1, |it, call| is_when(it, call, Ordering::Less))),
    method("after", Full(1, |it, call| is_when(it, call, Ordering::Greater))),
    method("isAfter", Full(1, |it, call| is_when(it, call, Ordering::Greater))),
    method("isEqual", Full(1, |it, call| is_when(it, call, Ordering::Equal))),
    method("getTime", Full(0, milliseconds)),
    method("getMillis", Full(0, milliseconds)),
    method("toEpochMilli", Full(0, milliseconds)),
    method("toLocalDate", Zero(|it| Ok(Moment::of(it)?.civil.date().to_string().into()))),
    method("getYear", Zero(|it| Ok(Moment::of(it)?.civil.year().into()))),
    method("getMonthValue", Zero(|it| Ok(Moment::of(it)?.civil.month().into()))),
    method("getMonthOfYear", Zero(|it| Ok(Moment::of(it)?.civil.month().into()))),
    method("getDayOfMonth", Zero(|it| Ok(Moment::of(it)?.civil.day().into()))),
    method("lengthOfMonth", Zero(|it| Ok(Moment::of(it)?.civil.days_in_month().into()))),
    method("getHour", Zero(|it| Ok(Moment::of(it)?.civil.hour().into()))),
    method("getMinute", Zero(|it| Ok(Moment::of(it)?.civil.minute().into()))),
    method("plusYears", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_years, call.zone()))),
    method("minusYears", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_years, call.zone()))),
    method("plusMonths", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_months, call.zone()))),
    method("minusMonths", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_months, call.zone()))),
    method("plusWeeks", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_weeks, call.zone()))),
    method("minusWeeks", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_weeks, call.zone()))),
    method("plusDays", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_days, call.zone()))),
    method("minusDays", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_days, call.zone()))),
    method("plusHours", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_hours, call.zone()))),
    method("minusHours", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_hours, call.zone()))),
    method("plusMinutes", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_minutes, call.zone()))),
    method("minusMinutes", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_minutes, call.zone()))),
    method("plusSeconds", Full(1, |it, call| dates::shift(it, 1, call.argument(0), Span::try_seconds, call.zone()))),
    method("minusSeconds", Full(1, |it, call| dates::shift(it, -1, call.argument(0), Span::try_seconds, call.zone()))),
    // Lists.
    method("containsAll", One(contains_all)),
    method("subList", Two(sub_list)),
    method("getFirst", Zero(|it| list(it)?.first().cloned().ok_or_else(out_of_bounds))),
    method("getLast", Zero(|it| list(it)?.last().cloned().ok_or_else(out_of_bounds))),
    // Lists and maps.
    method("size", Zero(|it| Ok(size(it).ok_or_else(|| wrong_receiver(it))?.into()))),
    method("get", One(get)),
    method("path", One(|it, key| member(it, key).cloned())),
    // Maps.
    method("containsKey", One(contains_key)),
    method("has", One(contains_key)),
    method("hasNonNull", One(|it, key| Ok((!member(it, key)?.is_null()).into()))),
    method("containsValue", One(|it, wanted| Ok(map(it)?.values().any(|item| same(item, wanted)).into()))),
    method("getOrDefault", Two(|it, key, default| Ok(map(it)?.get(&*to_text(key)).unwrap_or(default).clone()))),
    method("keySet", Zero(|it| Ok(map(it)?.keys().cloned().collect()))),
    method("values", Zero(|it| Ok(map(it)?.values().cloned().collect()))),
];

impl Method {
    pub(crate) fn find(name: &str, arguments: usize) -> Result<&'static Self, Error> {
        let fits = |method: &&Self| match method.body {
            Zero(_) => arguments == 0,
            One(_) => arguments == 1,
            Two(_) => arguments == 2,
            Full(count, _) => arguments == count,
        };
        METHODS.iter().filter(fits).find(|method| method.name == name).ok_or_else(|| {
            Error::unsupported(format!("o método '{}' com {arguments} argumento(s) não é suportado", excerpt(name)))
        })
    }

    /// Pays for what the call goes through. A lookup is free, so a loop over a long list stays cheap.
    fn pay(&self, receiver: &Value, argument: &Value, budget: &mut Budget) -> Result<(), Error> {
        if matches!(self.name, "size" | "isEmpty" | "get" | "path" | "containsKey" | "has" | "getOrDefault") {
            return Ok(());
        }
        budget.read(receiver)?;
        // A search compares its argument with every item.
        budget.spend(size(receiver).unwrap_or(0).saturating_mul(weigh(argument, usize::MAX)?))
    }

    pub(crate) fn call(&self, receiver: &Value, call: &mut Call) -> Outcome {
        self.pay(receiver, call.argument(0), call.budget)?;
        let outcome = match self.body {
            Zero(body) => body(receiver),
            One(body) => body(receiver, call.argument(0)),
            Two(body) => body(receiver, call.argument(0), call.argument(1)),
            Full(_, body) => body(receiver, call),
        };
        outcome.map_err(|error| Error::new(error.code, format!("em {}(), {error}", self.name)))
    }
}

fn text(value: &Value) -> Result<&str, Error> {
    value.as_str().ok_or_else(|| wrong_receiver(value))
}

fn list(value: &Value) -> Result<&Vec<Value>, Error> {
    value.as_array().ok_or_else(|| wrong_receiver(value))
}

fn map(value: &Value) -> Result<&Map<String, Value>, Error> {
    value.as_object().ok_or_else(|| wrong_receiver(value))
}

fn size(value: &Value) -> Option<usize> {
    value.as_array().map(Vec::len).or(value.as_object().map(Map::len))
}

pub(crate) fn wrong_receiver(value: &Value) -> Error {
    Error::failed(format!("{} não tem esse método", describe(value)))
}

pub(crate) fn out_of_bounds() -> Error {
    Error::failed("a posição está fora dos limites")
}

fn as_text(value: &Value) -> Outcome {
    Ok(to_text(value).into())
}

fn as_integer(value: &Value) -> Outcome {
    number::to_value(to_decimal(value)?.trunc())
}

fn as_number(value: &Value) -> Outcome {
    number::to_value(to_decimal(value)?)
}

fn position(index: Option<usize>) -> Value {
    index.map_or((-1).into(), Value::from)
}

fn index_of(within: &Value, wanted: &Value) -> Result<Option<usize>, Error> {
    if let Value::Array(items) = within {
        return Ok(items.iter().position(|item| same(item, wanted)));
    }
    Ok(text(within)?.split_once(&*to_text(wanted)).map(|(before, _)| before.chars().count()))
}

fn last_index_of(within: &Value, wanted: &Value) -> Outcome {
    Ok(position(text(within)?.rsplit_once(&*to_text(wanted)).map(|(before, _)| before.chars().count())))
}

fn char_at(receiver: &Value, index: &Value) -> Outcome {
    let index = to_index(index)?.ok_or_else(out_of_bounds)?;
    Ok(text(receiver)?.chars().nth(index).ok_or_else(out_of_bounds)?.to_string().into())
}

fn substring(receiver: &Value, from: &Value, to: &Value) -> Outcome {
    let text = text(receiver)?;
    match (to_index(from)?, to_index(to)?) {
        (Some(from), Some(to)) if from <= to && to <= text.chars().count() => {
            Ok(text.chars().take(to).skip(from).collect::<String>().into())
        }
        _ => Err(out_of_bounds()),
    }
}

fn replace(receiver: &Value, old: &Value, new: &Value) -> Outcome {
    let (text, old, new) = (text(receiver)?, to_text(old), to_text(new));
    // Checked first: the result can be as long as the product of the inputs.
    check_size(text.matches(&*old).count().saturating_mul(new.len()))?;
    Ok(text.replace(&*old, &new).into())
}

fn replace_matches(receiver: &Value, call: &mut Call, most: usize) -> Outcome {
    let text = text(receiver)?;
    let pattern = patterns::Pattern::compile(&to_text(call.argument(0)), text, call.budget)?;
    Ok(pattern.replace(text, &to_text(call.argument(1)), most, call.budget)?.into())
}

fn repeat(receiver: &Value, times: &Value) -> Outcome {
    let (text, times) = (text(receiver)?, to_index(times)?.ok_or_else(out_of_bounds)?);
    check_size(text.len().saturating_mul(times))?;
    Ok(text.repeat(times).into())
}

fn is_when(receiver: &Value, call: &mut Call, wanted: Ordering) -> Outcome {
    let instant = |date| Moment::of(date)?.instant(call.zone());
    Ok((instant(receiver)?.cmp(&instant(call.argument(0))?) == wanted).into())
}

fn milliseconds(receiver: &Value, call: &mut Call) -> Outcome {
    Ok(Moment::of(receiver)?.instant(call.zone())?.as_millisecond().into())
}

fn contains_all(receiver: &Value, wanted: &Value) -> Outcome {
    let items = list(receiver)?;
    Ok(list(wanted)?.iter().all(|wanted| items.iter().any(|item| same(item, wanted))).into())
}

fn sub_list(receiver: &Value, from: &Value, to: &Value) -> Outcome {
    let (from, to) = to_index(from)?.zip(to_index(to)?).ok_or_else(out_of_bounds)?;
    Ok(list(receiver)?.get(from..to).ok_or_else(out_of_bounds)?.into())
}

fn get(receiver: &Value, key: &Value) -> Outcome {
    match receiver {
        Value::Array(items) => to_index(key)?.and_then(|index| items.get(index)).cloned().ok_or_else(out_of_bounds),
        _ => member(receiver, key).cloned(),
    }
}

fn contains_key(receiver: &Value, key: &Value) -> Outcome {
    Ok(map(receiver)?.contains_key(&*to_text(key)).into())
}
