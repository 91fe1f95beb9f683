//! Dates are ISO 8601 texts. Arithmetic keeps a text's form: a day stays a day, and a time keeps its offset.

use std::cmp::Ordering;

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::coerce::{describe, to_decimal};
use crate::error::Error;

/// Makes a span of so many days, months or the like.
pub(crate) type Unit = fn(Span, i64) -> Result<Span, jiff::Error>;

pub(crate) struct Moment {
    pub(crate) civil: DateTime,
    has_time: bool,
    offset: Option<Offset>,
}

impl Moment {
    /// Only the form with hyphens: `20300131` is more likely a number.
    fn parse(text: &str) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', _, _, ..] = text.as_bytes() else { return None };
        let pieces = Pieces::parse(text).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Some(Self { civil, has_time: pieces.time().is_some(), offset: pieces.to_numeric_offset() })
    }

    pub(crate) fn of(value: &Value) -> Result<Self, Error> {
        let invalid = || Error::failed(format!("{} não é uma data ISO 8601 como 2030-01-31", describe(value)));
        value.as_str().and_then(Self::parse).ok_or_else(invalid)
    }

    /// In the tenant's zone if that is where its offset comes from, so that 09:00 stays 09:00 across daylight saving.
    fn zoned(&self, zone: &TimeZone) -> Result<ZonedDateTime, jiff::Error> {
        let Some(offset) = self.offset else { return zone.to_zoned_datetime(self.civil) };
        let instant = offset.to_timestamp(self.civil)?;
        let zone = if zone.to_offset(instant) == offset { zone.clone() } else { TimeZone::fixed(offset) };
        Ok(instant.to_zoned_datetime(zone))
    }

    pub(crate) fn instant(&self, zone: &TimeZone) -> Result<Timestamp, Error> {
        Ok(self.zoned(zone).map_err(out_of_range)?.timestamp())
    }

    fn plus(&self, span: Span, zone: &TimeZone) -> Result<String, jiff::Error> {
        let has_time = self.has_time || span.get_hours() != 0 || span.get_minutes() != 0 || span.get_seconds() != 0;
        Ok(match self.offset {
            Some(_) => instant_text(&self.zoned(zone)?.checked_add(span)?),
            None if has_time => self.civil.checked_add(span)?.to_string(),
            None => self.civil.date().checked_add(span)?.to_string(),
        })
    }
}

/// `None` unless both texts are dates.
pub(crate) fn compare(left: &str, right: &str, zone: &TimeZone) -> Option<Ordering> {
    let (left, right) = (Moment::parse(left)?, Moment::parse(right)?);
    Some(left.instant(zone).ok()?.cmp(&right.instant(zone).ok()?))
}

/// `date` moved by `amount` units, forwards if `sign` is 1 and backwards if it is -1.
pub(crate) fn shift(date: &Value, sign: i64, amount: &Value, unit: Unit, zone: &TimeZone) -> Result<Value, Error> {
    let whole = Some(to_decimal(amount)?.normalize()).filter(|amount| amount.scale() == 0);
    let whole = whole.and_then(|amount| i64::try_from(amount.mantissa()).ok()?.checked_mul(sign));
    let whole = whole.ok_or_else(|| Error::failed(format!("{} não é um inteiro", describe(amount))))?;
    let span = unit(Span::new(), whole).map_err(out_of_range)?;
    Ok(Moment::of(date)?.plus(span, zone).map_err(out_of_range)?.into())
}

pub(crate) fn instant_text(time: &ZonedDateTime) -> String {
    match time.offset() {
        Offset::UTC => time.timestamp().to_string(),
        offset => time.timestamp().display_with_offset(offset).to_string(),
    }
}

fn out_of_range(_: jiff::Error) -> Error {
    Error::failed("a data está fora dos limites")
}
