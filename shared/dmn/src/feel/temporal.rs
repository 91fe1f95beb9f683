//! Dates, times and durations, in the strict forms of XML Schema that FEEL uses.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span, Timestamp};

use super::value::Value;

/// Whichever temporal value the text spells.
pub(crate) fn parse(text: &str) -> Option<Value> {
    date(text).map(Value::Date).or_else(|| date_time(text)).or_else(|| time(text)).or_else(|| duration(text))
}

fn digits<T: std::str::FromStr>(text: &str, length: usize) -> Option<T> {
    (text.len() == length && text.bytes().all(|it| it.is_ascii_digit())).then(|| text.parse().ok())?
}

pub(crate) fn date(text: &str) -> Option<Date> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    Date::new(sign * digits::<i16>(year, 4)?, digits(month, 2)?, digits(day, 2)?).ok()
}

pub(crate) fn time(text: &str) -> Option<Value> {
    let (time, zone) = clock(text)?;
    Some(Value::Time(time, zone))
}

pub(crate) fn date_time(text: &str) -> Option<Value> {
    let (day, rest) = text.split_once('T')?;
    let (time, zone) = clock(rest)?;
    let day = if rest.starts_with("24") { date(day)?.tomorrow().ok()? } else { date(day)? };
    Some(Value::DateTime(day.to_datetime(time), zone))
}

fn clock(text: &str) -> Option<(Time, Option<TimeZone>)> {
    let (time, zone) = text.split_at(text.find(['Z', 'z', '+', '-', '@']).unwrap_or(text.len()));
    let [_, _, b':', _, _, b':', b'0'..=b'5', ..] = time.as_bytes() else { return None };
    let time = if time == "24:00:00" { Time::midnight() } else { time.parse().ok()? };
    let zone = match zone.split_at_checked(1) {
        None => return Some((time, None)),
        Some(("Z" | "z", "")) => TimeZone::UTC,
        Some(("@", name)) => TimeZone::get(name).ok()?,
        Some((sign @ ("+" | "-"), offset)) => {
            let (hours, minutes) = offset.split_once(':')?;
            let seconds = digits::<i64>(hours, 2)? * 3600 + digits::<i64>(minutes, 2).filter(|it| *it < 60)? * 60;
            fixed_zone(if sign == "-" { -seconds } else { seconds })?
        }
        Some(_) => return None,
    };
    Some((time, Some(zone)))
}

pub(crate) fn fixed_zone(seconds: i64) -> Option<TimeZone> {
    let seconds = i32::try_from(seconds).ok().filter(|it| it.unsigned_abs() <= 18 * 3600)?;
    Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
}

pub(crate) fn duration(text: &str) -> Option<Value> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let body = text.strip_prefix('P').filter(|body| !body.is_empty() && !body.ends_with('T'))?;
    if let Some(months) = amount(body, &[('Y', 12), ('M', 1)]) {
        return i64::try_from(sign * months).ok().map(Value::Months);
    }
    const SECOND: i128 = 1_000_000_000;
    let (days, clock) = body.split_once('T').unwrap_or((body, ""));
    let clock = amount(clock, &[('H', 3600 * SECOND), ('M', 60 * SECOND), ('S', SECOND)])?;
    nanoseconds(sign * (amount(days, &[('D', 86_400 * SECOND)])? + clock))
}

/// The sum of `1Y2M` and the like. Only seconds have a fraction.
fn amount(mut text: &str, units: &[(char, i128)]) -> Option<i128> {
    let mut total = 0;
    for (letter, size) in units {
        let Some((count, rest)) = text.split_once(*letter) else { continue };
        let (whole, fraction) = count.split_once('.').filter(|_| *letter == 'S').unwrap_or((count, ""));
        total +=
            i128::from(digits::<i64>(whole, whole.len())?) * size + digits::<i128>(&format!("{fraction:0<9.9}"), 9)?;
        text = rest;
    }
    text.is_empty().then_some(total)
}

pub(crate) fn nanoseconds(count: i128) -> Option<Value> {
    // Well inside the range, so that negating one cannot overflow.
    let seconds = i64::try_from(count / 1_000_000_000).ok().filter(|it| it.unsigned_abs() < 1 << 62)?;
    Some(Value::Days(SignedDuration::new(seconds, (count % 1_000_000_000) as i32)))
}

/// The instant of a date or of a date and time. One with no zone of its own is in `local`.
pub(crate) fn instant(value: &Value, local: &TimeZone) -> Option<Timestamp> {
    match value {
        Value::Date(date) => local.to_timestamp(DateTime::from(*date)).ok(),
        Value::DateTime(at, zone) => zone.as_ref().unwrap_or(local).to_timestamp(*at).ok(),
        // A time has no day, so any day stands for it.
        Value::Time(time, zone) => zone.as_ref().unwrap_or(local).to_timestamp(ANY_DAY.to_datetime(*time)).ok(),
        _ => None,
    }
}

const ANY_DAY: Date = Date::constant(2001, 1, 1);

pub(crate) fn add(moment: &Value, duration: &Value) -> Option<Value> {
    let span = |months: &i64| Span::new().try_months(*months).ok();
    Some(match (moment, duration) {
        (Value::Date(date), Value::Months(months)) => Value::Date(date.checked_add(span(months)?).ok()?),
        (Value::Date(date), Value::Days(days)) => Value::Date(DateTime::from(*date).checked_add(*days).ok()?.date()),
        (Value::Time(time, zone), Value::Days(days)) => Value::Time(time.wrapping_add(*days), zone.clone()),
        (Value::DateTime(at, zone), Value::Months(months)) => {
            Value::DateTime(at.checked_add(span(months)?).ok()?, zone.clone())
        }
        (Value::DateTime(at, own), Value::Days(days)) => {
            let zone = own.as_ref().unwrap_or(&TimeZone::UTC).clone();
            Value::DateTime(zone.to_datetime(zone.to_timestamp(*at).ok()?.checked_add(*days).ok()?), own.clone())
        }
        _ => return None,
    })
}

pub(crate) fn difference(later: &Value, earlier: &Value) -> Option<Value> {
    // A date counts as midnight in UTC, and a local time cannot be set against a zoned one.
    let kind = |value: &Value| {
        (matches!(value, Value::Time(..)), matches!(value, Value::Time(_, None) | Value::DateTime(_, None)))
    };
    let (end, start) = (instant(later, &TimeZone::UTC)?, instant(earlier, &TimeZone::UTC)?);
    (kind(later) == kind(earlier)).then(|| Value::Days(end.duration_since(start)))
}

pub(crate) fn day_of(value: &Value) -> Option<Date> {
    match value {
        Value::Date(date) => Some(*date),
        Value::DateTime(at, _) => Some(at.date()),
        _ => None,
    }
}

pub(crate) fn time_of(value: &Value) -> Option<(Time, Option<&TimeZone>)> {
    match value {
        Value::Time(time, zone) => Some((*time, zone.as_ref())),
        Value::DateTime(at, zone) => Some((at.time(), zone.as_ref())),
        _ => None,
    }
}

pub(crate) fn property(value: &Value, name: &str) -> Option<Value> {
    let number: i64 = match (value, name) {
        (_, "year") => day_of(value)?.year().into(),
        (_, "month") => day_of(value)?.month().into(),
        (_, "day") => day_of(value)?.day().into(),
        (_, "weekday") => day_of(value)?.weekday().to_monday_one_offset().into(),
        (_, "hour") => time_of(value)?.0.hour().into(),
        (_, "minute") => time_of(value)?.0.minute().into(),
        (_, "second") => time_of(value)?.0.second().into(),
        (_, "timezone") => return zone_name(time_of(value)?.1?).map(Value::from),
        (_, "time offset") => {
            let offset = time_of(value)?.1?.to_offset(instant(value, &TimeZone::UTC)?);
            return Some(Value::Days(SignedDuration::from_secs(offset.seconds().into())));
        }
        (Value::Months(months), "years") => months / 12,
        (Value::Months(months), "months") => months % 12,
        (Value::Days(duration), "days") => duration.as_hours() / 24,
        (Value::Days(duration), "hours") => duration.as_hours() % 24,
        (Value::Days(duration), "minutes") => duration.as_mins() % 60,
        (Value::Days(duration), "seconds") => duration.as_secs() % 60,
        _ => return None,
    };
    Some(number.into())
}

fn zone_name(zone: &TimeZone) -> Option<&str> {
    zone.iana_name().filter(|name| *name != "UTC")
}

pub(crate) fn date_text(date: Date) -> String {
    let sign = if date.year() < 0 { "-" } else { "" };
    format!("{sign}{:04}-{:02}-{:02}", date.year().abs(), date.month(), date.day())
}

pub(crate) fn zone_text(zone: Option<&TimeZone>) -> String {
    let Some(zone) = zone else { return String::new() };
    match (zone_name(zone), zone.to_offset(Timestamp::UNIX_EPOCH).seconds()) {
        (Some(name), _) => format!("@{name}"),
        (None, 0) => "Z".to_owned(),
        (None, offset) => {
            let (sign, size) = (if offset < 0 { '-' } else { '+' }, offset.abs());
            let seconds = if size % 60 == 0 { String::new() } else { format!(":{:02}", size % 60) };
            format!("{sign}{:02}:{:02}{seconds}", size / 3600, size / 60 % 60)
        }
    }
}

fn part(count: u64, unit: char) -> String {
    if count == 0 { String::new() } else { format!("{count}{unit}") }
}

pub(crate) fn months_text(months: i64) -> String {
    let (sign, size) = (if months < 0 { "-" } else { "" }, months.unsigned_abs());
    if size == 0 { "P0M".to_owned() } else { format!("{sign}P{}{}", part(size / 12, 'Y'), part(size % 12, 'M')) }
}

pub(crate) fn days_text(duration: SignedDuration) -> String {
    let (sign, size) = (if duration.is_negative() { "-" } else { "" }, duration.abs());
    let days = size.as_hours() / 24;
    let clock = size - SignedDuration::from_hours(days * 24);
    let clock = if clock.is_zero() && days > 0 { String::new() } else { clock.to_string().replacen('P', "", 1) };
    format!("{sign}P{}{clock}", part(days.unsigned_abs(), 'D'))
}
