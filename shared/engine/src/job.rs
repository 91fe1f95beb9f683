//! Jobs: points where a step ends, and the service carries on later in a step of its own.

use std::sync::Arc;

use esteira_expr::{Expression, excerpt};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::elements::signal::Delivery;
use crate::history::Ending;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::step::{self, no_such_wait};
use crate::tokens::TokenKind;
use crate::{Context, Errand, Failure, Model, State, TokenId, Variables, cmmn, schedule};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) due: Timestamp,
    pub(crate) stage: Stage,
}

/// What a job has yet to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Start the instance at the job's element.
    Start,
    /// Enter the element, by this flow.
    Enter(Option<Arc<str>>),
    Leave,
    /// Leave by this flow, which an exclusive gateway has chosen.
    Take(Arc<str>),
    /// Give a signal, whose payload is the job's local variables, to a listener at its element.
    Deliver(Delivery),
    /// Start the plan item above it.
    PlanItem,
    /// The element's own work, which the service does.
    Errand(Errand),
}

/// How an element uses jobs.
#[derive(Debug, Default)]
pub(crate) struct Jobs {
    pub(crate) before: bool,
    pub(crate) after: bool,
    pub(crate) retry_cycle: Option<Box<Expression>>,
}

impl Jobs {
    pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Self {
        let mut any = |names: [_; 2]| names.map(|name| reader.flag(element, name)).contains(&true);
        let (before, after) = (any(["async", "asyncBefore"]), any(["asyncLeave", "asyncAfter"]));
        let cycle = reader.extensions(element, "failedJobRetryTimeCycle").into_iter().find_map(Element::text);
        let retry_cycle = cycle.and_then(|text| reader.checked(element, &text, Retries::parse)).map(Box::new);
        Self { before, after, retry_cycle }
    }
}

/// How often a failing job is tried in all, and the pause between two attempts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retries {
    pub attempts: u32,
    pub pause: SignedDuration,
}

impl Retries {
    /// From `Rn/period`.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let invalid = || format!("'{}' não é um ciclo de tentativas como R5/PT1M", excerpt(text));
        let (attempts, period) = text.strip_prefix('R').and_then(|rest| rest.split_once('/')).ok_or_else(invalid)?;
        Ok(Self { attempts: attempts.parse().map_err(|_| invalid())?, pause: schedule::pause(period)? })
    }
}

/// The retry cycle that the model gives the element of a wait, if it gives one that can be evaluated.
pub fn retries(model: &Model, state: State, wait: TokenId, context: &Context) -> Option<Retries> {
    let mut run = Run::new(model, state, context);
    let node = run.node_at(wait).ok()?;
    run.parsed(&mut Path::new(node, wait), node.jobs.retry_cycle.as_deref(), Retries::parse).ok()?
}

impl<'a> Run<'a> {
    pub(crate) fn defer(&mut self, path: Path<'a>, stage: Stage) -> Result<(), Failure> {
        self.open(path, TokenKind::Job(Job { due: self.context.now, stage }.into())).map(drop)
    }

    pub(crate) fn run_job(&mut self, id: TokenId, variables: Variables) -> Result<(), Failure> {
        self.receive(id, variables)?;
        if self.state.tokens.get(id).is_some_and(|token| token.kind.is_activity()) {
            return self.complete(id);
        }
        let (model, node) = (self.model_at(id)?, self.node_at(id)?);
        let token = self.close(id, Ending::Completed).ok_or_else(no_such_wait)?;
        let TokenKind::Job(job) = token.kind else { return Err(no_such_wait()) };
        let path = Path { node, scope: token.parent, locals: token.locals };
        match job.stage {
            Stage::Start => step::start(self, path.scope, model, Some(node), Variables::new())?,
            Stage::Enter(via) => self.resume_entering(path, via.and_then(|via| model.flow_into(node, &via))),
            Stage::Leave | Stage::Errand(_) => self.resume_leaving(path),
            Stage::Take(id) => {
                self.take(path, node.outgoing.iter().find(|flow| flow.id == id).ok_or_else(no_such_wait)?)
            }
            Stage::PlanItem => cmmn::begin_work(self, path.scope)?,
            Stage::Deliver(delivery) => delivery.make(self, path)?,
        }
        Ok(())
    }
}
