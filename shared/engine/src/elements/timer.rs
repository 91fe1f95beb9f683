//! The timer definition that catch and boundary events share.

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
        _ => |text, now, zone| Ok(Some(Alarm::once(schedule::moment(text, now, zone)?))),
    };
    let when = reader.checked(definition, &text, |text| arm(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC))?;
    let end = |text: &str| schedule::moment(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC);
    let until = reader.setting(time, "endDate").and_then(|text| reader.checked(time, text, end));
    Some(Timer { when, arm, until })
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
