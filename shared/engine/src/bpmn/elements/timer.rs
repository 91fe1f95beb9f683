//! The timer definition that catch and boundary events share.

use esteira_expr::Expression;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::schedule::{self, Alarm};

type Arm = fn(&str, Timestamp, &TimeZone) -> Result<Option<Alarm>, String>;

#[derive(Debug)]
pub(crate) struct Timer {
    when: Expression,
    arm: Arm,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, definition: Element<'x>) -> Option<Timer> {
    let is_time = |child: &Element| matches!(child.tag(), "timeDate" | "timeDuration" | "timeCycle");
    let mut times = definition.children().filter(is_time).filter_map(|child| Some((child.tag(), child.text()?)));
    let (Some((tag, text)), None) = (times.next(), times.next()) else {
        let cause = "um temporizador precisa de exatamente um entre timeDate, timeDuration e timeCycle";
        return reader.error(definition, "invalid_timer", cause);
    };
    let arm: Arm = match tag {
        "timeCycle" => Alarm::cycle,
        _ => |text, now, zone| Ok(Some(Alarm::once(schedule::moment(text, now, zone)?))),
    };
    let when = reader.checked(definition, &text, |text| arm(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC))?;
    Some(Timer { when, arm })
}

impl Timer {
    /// `None` for a cycle that has no slot left.
    pub(super) fn alarm<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Option<Alarm>, Failure> {
        let context = run.context;
        let alarm = run.parsed(path, Some(&self.when), |text| (self.arm)(text, context.now, context.zone))?;
        alarm.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "a expressão do temporizador ficou vazia"))
    }
}
