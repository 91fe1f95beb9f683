//! The step that rests until an event happens: an intermediate catch event, a receive task or a case's plain task.

use super::catching::{self, Catch, Trigger};
use crate::Failure;
use crate::bpmn::elements::conditional;
use crate::run::{Path, Run};
use crate::schedule::Alarm;
use crate::tokens::TokenKind;

pub(crate) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, catch: &Catch) -> Result<(), Failure> {
    let node = path.node;
    let [Trigger::Timer(timer)] = &catch.triggers[..] else {
        let host = run.open(path, TokenKind::Listening)?;
        catching::arm(run, [node].into_iter(), host)?;
        return conditional::check_around(run, host);
    };
    // The token leaves at the first firing, so a cycle counts only once.
    let alarm = timer.alarm(run, &mut path)?;
    let alarm = alarm.ok_or_else(|| Failure::at(&node.id, "invalid_value", "o ciclo já terminou"))?;
    run.open(path, TokenKind::Timer(Alarm::once(alarm.due))).map(drop)
}
