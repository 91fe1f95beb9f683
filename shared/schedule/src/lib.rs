//! The one scheduler: a cron expression in a time zone, and the rule for slots that were missed.
//!
//! A record keeps a [`Recurrence`] and declares a work row at its `next` slot. The handler calls `advance`.

use croner::parser::{CronParser, CronParserBuilder, FixedTimeRule, Seconds, Year};
use esteira_core::{Error, Result, valid};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

const LONGEST_EXPRESSION: usize = 255;

/// Across a change of daylight saving, a slot at a fixed time of day happens once: at the end of a gap that it falls
/// in, and on the first pass of a repeated hour. Slots at an interval (`*/15 * * * *`) follow real time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrence {
    /// Five fields, from minute to weekday, or a name such as `@daily`.
    pub cron: String,
    pub timezone: String,
    /// None once the expression has no slot left.
    pub next: Option<Timestamp>,
}

impl Recurrence {
    /// Fails, naming the field `cron` or `timezone`, unless there is a slot after `now`.
    pub fn new(cron: &str, timezone: &str, now: Timestamp) -> Result<Self> {
        valid::time_zone(timezone, &()).map_err(|error| Error::invalid_field("timezone", error.to_string()))?;
        let mut recurrence = Self { cron: cron.trim().to_owned(), timezone: timezone.to_owned(), next: None };
        let first = recurrence.slot_after(now)?;
        recurrence.next = Some(first.ok_or_else(|| Error::invalid_field("cron", "a expressão nunca ocorre"))?);
        Ok(recurrence)
    }

    /// Take the slot that is due, and go on to the first one after `now`. So however many slots pass while nothing
    /// runs, they fire once in all. True when any were passed over that way.
    pub fn advance(&mut self, now: Timestamp) -> Result<bool> {
        let Some(due) = self.next else { return Ok(false) };
        let following = self.slot_after(due)?;
        let passed_over = following.is_some_and(|slot| slot <= now);
        self.next = if passed_over { self.slot_after(now)? } else { following };
        Ok(passed_over)
    }

    pub fn slot_after(&self, time: Timestamp) -> Result<Option<Timestamp>> {
        let zone = TimeZone::get(&self.timezone).map_err(Error::internal)?;
        let dialect = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        slot_after(dialect, &self.cron, time, &zone)
            .map_err(|cause| Error::invalid_field("cron", format!("use cinco campos, como 0 9 * * 1-5 ({cause})")))
    }
}

/// For models, whose cron is Quartz's: seconds first, an optional year last, and Sunday is 1. The error is its cause.
pub fn quartz_slot_after(cron: &str, time: Timestamp, zone: &TimeZone) -> Result<Option<Timestamp>, String> {
    let dialect = CronParser::builder().seconds(Seconds::Required).year(Year::Optional);
    slot_after(dialect.alternative_weekdays(true).sloppy_ranges(true), cron, time, zone)
}

fn slot_after(
    dialect: CronParserBuilder,
    cron: &str,
    time: Timestamp,
    zone: &TimeZone,
) -> Result<Option<Timestamp>, String> {
    if cron.len() > LONGEST_EXPRESSION {
        return Err(format!("no máximo {LONGEST_EXPRESSION} caracteres"));
    }
    let cron = dialect.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(cron).map_err(|it| it.to_string())?;
    Ok(cron.find_next_occurrence(&time.to_zoned_datetime(zone.clone()), false).ok().map(|slot| slot.timestamp()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    fn slots(cron: &str, from: &str, count: usize) -> Vec<String> {
        let mut recurrence = Recurrence::new(cron, "America/New_York", at(from)).unwrap();
        let fire = |_| {
            let slot = recurrence.next.unwrap();
            assert!(!recurrence.advance(slot).unwrap());
            slot.in_tz("America/New_York").unwrap().strftime("%d %H:%M%z").to_string()
        };
        (0..count).map(fire).collect()
    }

    #[test]
    fn a_time_of_day_holds_across_daylight_saving() {
        assert_eq!(slots("0 9 * * *", "2027-03-13T00:00:00.250Z", 2), ["13 09:00-0500", "14 09:00-0400"]);
    }

    #[test]
    fn a_time_that_is_skipped_or_repeated_fires_once() {
        assert_eq!(slots("30 2 * * *", "2027-03-14T00:00Z", 2), ["14 03:00-0400", "15 02:30-0400"]);
        assert_eq!(slots("30 1,13 * * *", "2027-11-07T00:00Z", 2), ["07 01:30-0400", "07 13:30-0500"]);
    }

    #[test]
    fn an_interval_follows_real_time() {
        assert_eq!(slots("0 * * * *", "2027-11-07T04:30Z", 3), ["07 01:00-0400", "07 01:00-0500", "07 02:00-0500"]);
    }

    #[test]
    fn slots_missed_in_downtime_fire_once() {
        let mut hourly = Recurrence::new("@hourly", "UTC", at("2027-01-01T00:10Z")).unwrap();
        assert!(hourly.advance(at("2027-01-03T05:20Z")).unwrap());
        assert_eq!(hourly.next, Some(at("2027-01-03T06:00Z")));
    }

    #[test]
    fn what_cannot_fire_is_refused_by_field() {
        let cases = [("0 0 30 2 *", "UTC", "cron"), ("* * * * * *", "UTC", "cron"), ("61 * * * *", "UTC", "cron")];
        for (cron, zone, field) in cases.into_iter().chain([("* * * * *", "Mars/Base", "timezone")]) {
            assert_eq!(Recurrence::new(cron, zone, at("2027-01-01T00:00Z")).unwrap_err().fields[0].field, field);
        }
    }
}
