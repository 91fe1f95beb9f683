//! ISO 8601 dates, durations and cycles, and cron. Days and months follow the tenant's calendar, so 09:00 stays 09:00
//! across daylight saving.

use esteira_expr::excerpt;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};
use serde::{Deserialize, Serialize};

/// Every turn of a cycle is a commit.
const MIN_PERIOD: SignedDuration = SignedDuration::from_secs(1);

/// The cause, worded for the modeller.
type Invalid = String;

/// When a timer fires, and whether it will again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub due: Timestamp,
    /// Already when it was armed.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub(crate) was_due: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cycle: Option<Box<Cycle>>,
}

/// Slots are `anchor + n * period`, never the last slot plus a period, which would drift after a short month.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Cycle {
    anchor: Timestamp,
    /// A duration, or else a cron expression, which needs no anchor.
    period: String,
    /// The one that the model names, instead of the tenant's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    zone: Option<String>,
    /// Firings still to come, the armed one included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
}

/// A date, or a duration counted from `now`. Flowable takes either wherever it asks for one of them.
pub(crate) fn moment(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp, Invalid> {
    if !text.starts_with('P') {
        return date(text, zone);
    }
    add(now, duration(text)?, zone).ok_or_else(|| format!("a duração '{}' é longa demais", excerpt(text)))
}

/// A duration that does not depend on a calendar.
pub(crate) fn pause(text: &str) -> Result<SignedDuration, Invalid> {
    duration(text)?;
    moment(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC).map(Timestamp::as_duration)
}

/// The zone in `2030-01-01T09:00[America/Manaus]` or `0 0 9 * * ? [America/Manaus]`, and the text without it.
fn take_zone(text: &str) -> Result<(Option<String>, String), Invalid> {
    let Some((before, (name, after))) = text.split_once('[').and_then(|(a, rest)| Some((a, rest.split_once(']')?)))
    else {
        return Ok((None, text.to_owned()));
    };
    TimeZone::get(name).map_err(|_| format!("o fuso horário '{}' não existe", excerpt(name)))?;
    Ok((Some(name.to_owned()), format!("{}{}", before.trim_end(), after.replace(&format!("[{name}]"), ""))))
}

impl Alarm {
    pub(crate) fn once(due: Timestamp) -> Self {
        Self { due, was_due: false, cycle: None }
    }

    /// Arms `R[n]/[start/]period[/end]` or a cron expression. `None` when all of its slots are past.
    pub(crate) fn cycle(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Option<Self>, Invalid> {
        let invalid = || format!("'{}' não é um ciclo ISO 8601 como R3/PT1H ou R/2030-01-01T09:00/P1D", excerpt(text));
        let (own_zone, text) = take_zone(text)?;
        let zone = &zone_named(own_zone.as_deref(), zone);
        if !text.starts_with('R') {
            let due = esteira_schedule::quartz_slot_after(&text, now, zone).map_err(|cause| {
                format!("'{}' não é um ciclo como R3/PT1H nem um cron como 0 0 9 * * ? ({cause})", excerpt(&text))
            })?;
            let cycle = Cycle { anchor: now, period: text, zone: own_zone, left: None, until: None };
            return Ok(due.and_then(|due| cycle.armed(due)));
        }
        let (count, rest) = text.strip_prefix('R').and_then(|rest| rest.split_once('/')).ok_or_else(invalid)?;
        let count =
            Some(count).filter(|it| !it.is_empty()).map(str::parse::<u32>).transpose().map_err(|_| invalid())?;
        let (start, rest) = match rest.split_once('/') {
            Some((start, rest)) if !start.starts_with('P') => (Some(date(start, zone)?), rest),
            _ => (None, rest),
        };
        let (period, until) = match rest.split_once('/') {
            Some((period, end)) => (period, Some(date(end, zone)?)),
            None => (rest, None),
        };
        let anchor = start.unwrap_or(now);
        let mut cycle = Cycle { anchor, period: period.to_owned(), zone: own_zone, left: count, until };
        if add(anchor, duration(period)?, zone).is_some_and(|next| next.duration_since(anchor) < MIN_PERIOD) {
            return Err(format!("o período de um ciclo deve ser de ao menos {} segundo", MIN_PERIOD.as_secs()));
        }
        let Some((slot, due)) = cycle.slot_after(now, zone) else { return Ok(None) };
        if start.is_some() {
            // The count runs from the start that the model names, so the slots already past are spent.
            cycle.left = count.map(|count| count.saturating_sub(u32::try_from(slot).unwrap_or(u32::MAX)));
        }
        Ok(cycle.armed(due))
    }

    /// Ends a cycle at `until`, if it would not end before.
    pub(crate) fn ending(self, until: Timestamp) -> Option<Self> {
        let Some(cycle) = self.cycle else { return Some(self) };
        Cycle { until: Some(cycle.until.map_or(until, |own| own.min(until))), ..*cycle }.armed(self.due)
    }

    /// The alarm that follows this one's firing. Slots missed meanwhile are skipped, not fired in a burst.
    pub fn next(&self, now: Timestamp, zone: &TimeZone) -> Option<Self> {
        let mut cycle = self.cycle.as_deref()?.clone();
        cycle.left = cycle.left.map(|left| left.saturating_sub(1));
        let (after, zone) = (now.max(self.due), &zone_named(cycle.zone.as_deref(), zone));
        let due = match cycle.period.starts_with('P') {
            true => cycle.slot_after(after, zone)?.1,
            false => esteira_schedule::quartz_slot_after(&cycle.period, after, zone).ok()??,
        };
        cycle.armed(due)
    }
}

impl Cycle {
    fn armed(self, due: Timestamp) -> Option<Alarm> {
        let is_live = self.left != Some(0) && self.until.is_none_or(|until| due <= until);
        is_live.then(|| Alarm { due, was_due: false, cycle: Some(self.into()) })
    }

    /// The first slot later than `time`, by bisection: the anchor may be millions of slots ago.
    fn slot_after(&self, time: Timestamp, zone: &TimeZone) -> Option<(i64, Timestamp)> {
        let period = duration(&self.period).ok()?;
        let slot = |n: i64| add(self.anchor, period.checked_mul(n).ok()?, zone);
        let is_past = |n: i64| slot(n).is_some_and(|due| due <= time);
        let (mut low, mut high) = (0, 1);
        while is_past(high) {
            high *= 2;
        }
        while low < high {
            let middle = low.midpoint(high);
            if is_past(middle) { low = middle + 1 } else { high = middle }
        }
        Some((low, slot(low)?))
    }
}

fn zone_named(name: Option<&str>, otherwise: &TimeZone) -> TimeZone {
    name.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(|| otherwise.clone())
}

fn add(time: Timestamp, span: Span, zone: &TimeZone) -> Option<Timestamp> {
    Some(time.to_zoned_datetime(zone.clone()).checked_add(span).ok()?.timestamp())
}

fn duration(text: &str) -> Result<Span, Invalid> {
    // The prefix keeps out jiff's other formats, such as "2 hours ago".
    let span = text.parse().ok().filter(|_| text.starts_with('P'));
    span.ok_or_else(|| format!("'{}' não é uma duração ISO 8601 como PT30M ou P2D", excerpt(text)))
}

fn date(text: &str, zone: &TimeZone) -> Result<Timestamp, Invalid> {
    let resolve = || {
        let pieces = Pieces::parse(text)?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        match pieces.to_numeric_offset() {
            Some(offset) => offset.to_timestamp(civil),
            None => pieces.to_time_zone()?.as_ref().unwrap_or(zone).to_timestamp(civil),
        }
    };
    resolve().map_err(|_| {
        format!("'{}' não é uma data ISO 8601 como 2030-01-31T09:00 nem uma duração como PT30M", excerpt(text))
    })
}
