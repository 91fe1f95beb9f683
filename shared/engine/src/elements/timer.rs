//! The timer definition that events and a case's timer listeners share.

use esteira_expr::{Expression, to_text};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::Failure;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::schedule::{self, Alarm};

type Arm = fn(&str, Timestamp, &TimeZone) -> Result<Option<Alarm>, String>;

#[derive(Debug)]
pub(crate) struct Timer {
    when: Expression,
    arm: Arm,
    /// `flowable:endDate`
    until: Option<Expression>,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<Timer> {
    let is_time = |child: &Element| matches!(child.tag(), "timeDate" | "timeDuration" | "timeCycle");
    let mut times = definition.children().filter(is_time).filter_map(|child| Some((child, child.text()?)));
    let (Some((time, text)), None) = (times.next(), times.next()) else {
        let cause = "um temporizador precisa de exatamente um entre timeDate, timeDuration e timeCycle";
        return reader.error(definition, "invalid_timer", cause);
    };
    let arm: Arm = match time.tag() {
        "timeCycle" => Alarm::cycle,
        _ => once,
    };
    let when = reader.checked(definition, &text, |text| arm(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC))?;
    let end = |text: &str| schedule::moment(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC);
    let until = reader.setting(time, "endDate").and_then(|text| reader.checked(time, text, end));
    Some(Timer { when, arm, until })
}

/// A case does not say whether its text is a date, a duration or a cycle.
pub(crate) fn read_any(reader: &mut Reader, at: Element, text: &str) -> Option<Timer> {
    let arm: Arm = |text, now, zone| {
        let is_cycle = text.starts_with('R') || text.split_whitespace().nth(4).is_some();
        if is_cycle { Alarm::cycle(text, now, zone) } else { once(text, now, zone) }
    };
    let when = reader.checked(at, text, |text| arm(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC))?;
    Some(Timer { when, arm, until: None })
}

fn once(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Option<Alarm>, String> {
    Ok(Some(Alarm::once(schedule::moment(text, now, zone)?)))
}

impl Timer {
    /// `None` for a cycle that has no slot left.
    pub(crate) fn alarm<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Option<Alarm>, Failure> {
        let context = run.context;
        let alarm = run.parsed(path, Some(&self.when), |text| (self.arm)(text, context.now, context.zone))?;
        let empty = || Failure::at(&path.node.id, "invalid_value", "a expressão do temporizador ficou vazia");
        let alarm = alarm.ok_or_else(empty)?;
        let until = run.parsed(path, self.until.as_ref(), |text| schedule::moment(text, context.now, context.zone))?;
        Ok(ending(alarm, until))
    }

    /// Its text and its alarm, if it has no expressions.
    pub(crate) fn fixed(&self, now: Timestamp, zone: &TimeZone) -> Option<(String, Option<Alarm>)> {
        let when = to_text(self.when.constant()?);
        let until = self.until.as_ref().map_or(Some("".into()), |until| until.constant().map(to_text))?;
        let alarm = ending((self.arm)(&when, now, zone).ok()?, schedule::moment(&until, now, zone).ok());
        Some((format!("{when} {until}"), alarm))
    }
}

fn ending(alarm: Option<Alarm>, until: Option<Timestamp>) -> Option<Alarm> {
    let Some(until) = until else { return alarm };
    alarm?.ending(until)
}
