//! The standard loop: an activity that repeats while a condition holds. Flowable ignores it and runs it once.

use super::repetition::{self, COUNTER, Progress};
use crate::Failure;
use crate::code::Code;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;

#[derive(Debug)]
pub(crate) struct StandardLoop {
    condition: Option<Code>,
    tests_before: bool,
    maximum: Option<u32>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<StandardLoop> {
    let maximum = reader.valid(element, element.attribute("loopMaximum").map(repetition::count).transpose())?;
    let condition = element.child("loopCondition").and_then(|it| reader.condition(it));
    // With nothing to end it, it is only a drawing's marker.
    let maximum = maximum.or(condition.is_none().then_some(1));
    Some(StandardLoop { condition, tests_before: element.boolean("testBefore") == Some(true), maximum })
}

impl StandardLoop {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        let node = path.node;
        let id = run.open(path, TokenKind::Loop(Progress::default().into()))?;
        self.turn(run, Path::new(node, id))
    }

    /// Starts an iteration or ends the loop. The condition sees how many have run, as `loopCounter`.
    pub(super) fn turn<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let progress = repetition::progress(run, &path)?;
        let done = progress.started;
        progress.started = done.saturating_add(1);
        path.locals.insert(COUNTER.to_owned(), done.into());
        let node = path.node;
        let goes_on = match &self.condition {
            _ if self.maximum.is_some_and(|maximum| done >= maximum) => false,
            Some(condition) if done > 0 || self.tests_before => run.holds(&node.id, &mut path, condition)?,
            _ => true,
        };
        if goes_on { run.enter(path, None) } else { repetition::finish(run, path.scope) }
    }
}
