//! Functions that make dates, times and durations, and the calendar's.

use jiff::Unit;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use rust_decimal::Decimal;

use super::{Builtin, Call, builtin};
use crate::feel::temporal::{self, day_of, time_of};
use crate::feel::value::Value;

const DATE: &[&[&str]] = &[&["date"]];

pub(super) static ALL: &[Builtin] = &[
    builtin("date", &[&["from"], &["year", "month", "day"]], date),
    builtin("time", &[&["from"], &["hour", "minute", "second"], &["hour", "minute", "second", "offset"]], time),
    builtin("date and time", &[&["from"], &["date", "time"]], date_time),
    builtin("duration", &[&["from"]], |call| temporal::duration(call.text(0)?)),
    builtin("years and months duration", &[&["from", "to"]], months_between),
    builtin("now", &[&[]], |call| Some(now(call))),
    builtin("today", &[&[]], |call| day_of(&now(call)).map(Value::Date)),
    builtin("day of year", DATE, |call| Some(i64::from(day(call.get(0))?.day_of_year()).into())),
    builtin("week of year", DATE, |call| Some(i64::from(day(call.get(0))?.iso_week_date().week()).into())),
    builtin("day of week", DATE, |call| Some(day(call.get(0))?.strftime("%A").to_string().into())),
    builtin("month of year", DATE, |call| Some(day(call.get(0))?.strftime("%B").to_string().into())),
];

fn now(call: &Call) -> Value {
    let (now, zone) = (call.run.now(), call.run.zone());
    Value::DateTime(zone.to_datetime(now), Some(TimeZone::fixed(zone.to_offset(now))))
}

fn day(value: &Value) -> Option<Date> {
    day_of(value).or_else(|| temporal::date(value.text()?))
}

fn field<T: TryFrom<i64>>(call: &Call, index: usize) -> Option<T> {
    call.get(index).integer()?.try_into().ok()
}

fn date(call: &mut Call) -> Option<Value> {
    match call.arguments {
        [from] => day(from.single()),
        _ => Date::new(field(call, 0)?, field(call, 1)?, field(call, 2)?).ok(),
    }
    .map(Value::Date)
}

fn time(call: &mut Call) -> Option<Value> {
    match call.arguments {
        [Value::Text(text)] => temporal::time(text),
        [Value::Date(_)] => Some(Value::Time(Time::midnight(), Some(TimeZone::UTC))),
        [from] => time_of(from).map(|(time, zone)| Value::Time(time, zone.cloned())),
        _ => {
            let nanoseconds = Value::Number(call.number(2)?.fract() * Decimal::from(1_000_000_000)).integer()?;
            let time = Time::new(field(call, 0)?, field(call, 1)?, field(call, 2)?, nanoseconds.try_into().ok()?);
            let zone = call.or(3, None, |offset| match offset {
                Value::Days(offset) => temporal::fixed_zone(offset.as_secs()).map(Some),
                _ => None,
            })?;
            Some(Value::Time(time.ok()?, zone))
        }
    }
}

fn date_time(call: &mut Call) -> Option<Value> {
    match call.arguments {
        [Value::Text(text)] => {
            temporal::date_time(text).or_else(|| Some(Value::DateTime(temporal::date(text)?.into(), None)))
        }
        [known @ Value::DateTime(..)] => Some(known.clone()),
        [date, Value::Time(time, zone)] => Some(Value::DateTime(day_of(date)?.to_datetime(*time), zone.clone())),
        _ => None,
    }
}

fn months_between(call: &mut Call) -> Option<Value> {
    let span = day(call.get(0))?.until((Unit::Month, day(call.get(1))?)).ok()?;
    Some(Value::Months(span.get_months().into()))
}
