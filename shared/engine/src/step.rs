//! Applies one command to an instance, and to those that it has called.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bpmn::elements::{ad_hoc, start_event};
use crate::elements::{bot_task, catching, signal, user_task};
use crate::job::Stage;
use crate::model::{Model, Node};
use crate::run::{Path, Run};
use crate::state::State;
use crate::tokens::{ROOT, TokenKind};
use crate::{Command, Context, Effect, Failure, HistoryEvent, Status, TokenId, Variables, cmmn};

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub state: State,
    pub history: Vec<HistoryEvent>,
    /// The history of each called instance.
    pub called: BTreeMap<TokenId, Vec<HistoryEvent>>,
    pub effects: Vec<Effect>,
    pub written: crate::Written,
}

/// Runs the instance until every token waits or ends. The same inputs always give the same result.
pub fn step(model: &Model, state: State, command: Command, context: &Context) -> Result<Step, Failure> {
    let mut run = Run::new(model, state, context);
    match command {
        Command::Start { at, variables, deferred } => start_root(&mut run, at, variables, deferred)?,
        Command::CompleteTask { task, variables } => user_task::complete(&mut run, task, variables)?,
        Command::SaveTask { task, variables } => run.save_task(task, variables)?,
        Command::AssignTask { task, assignee } => user_task::assign(&mut run, task, assignee)?,
        Command::Trigger { wait, variables } => trigger(&mut run, wait, variables)?,
        Command::Signal { signal, sent, deferred } => signal::receive(&mut run, &signal, sent, deferred)?,
        Command::BotEnded { wait, outcome } => bot_task::end(&mut run, wait, outcome)?,
        Command::Cancel => cancel(&mut run)?,
    }
    run.finish()
}

fn start_root(run: &mut Run, at: Option<Arc<str>>, variables: Variables, deferred: bool) -> Result<(), Failure> {
    if run.state.status != Status::Running || run.state.last_token != ROOT {
        return Err(Failure::new("already_started", "A instância já foi iniciada."));
    }
    let model = run.root;
    match at.map(|id| model.node(&id)).transpose()? {
        Some(event) if deferred => {
            run.receive(ROOT, variables)?;
            run.defer(Path::new(event, ROOT), Stage::Start)
        }
        event => start(run, ROOT, model, event, variables),
    }
}

/// Sets off the root or a called instance.
pub(crate) fn start<'a>(
    run: &mut Run<'a>,
    instance: TokenId,
    model: &'a Model,
    event: Option<&'a Node>,
    variables: Variables,
) -> Result<(), Failure> {
    if model.body.start >= model.nodes.len() {
        return Err(Failure::new("not_deployable", "O modelo tem erros e não pode ser executado."));
    }
    run.receive(instance, variables)?;
    match &model.plan {
        Some(plan) => cmmn::start_case(run, instance, plan),
        None => start_event::start_process(run, instance, model, event),
    }
}

fn trigger(run: &mut Run, wait: TokenId, variables: Variables) -> Result<(), Failure> {
    let token = run.state.tokens.get(wait).ok_or_else(no_such_wait)?;
    match token.kind {
        TokenKind::Job(_) => run.run_job(wait, variables),
        TokenKind::Subscription(_) => catching::happen(run, wait, variables),
        TokenKind::ArmedTimer(_) => {
            run.receive(wait, variables)?;
            catching::happen(run, wait, Variables::new())
        }
        TokenKind::Enabled => {
            let is_plan_item = run.standing(token.parent).is_some();
            run.receive(wait, variables)?;
            if is_plan_item { cmmn::start_by_hand(run, wait) } else { ad_hoc::choose(run, wait) }
        }
        TokenKind::Timer(_) | TokenKind::Bot => {
            if token.kind == TokenKind::Bot {
                run.effects.push(Effect::CancelRun { wait, activity_id: token.element.clone() });
            }
            run.receive(wait, variables)?;
            run.complete(wait)
        }
        _ => Err(no_such_wait()),
    }
}

fn cancel(run: &mut Run) -> Result<(), Failure> {
    if run.state.status != Status::Running {
        return Err(Failure::new("instance_ended", "A instância já terminou."));
    }
    run.end(Status::Cancelled);
    // A listener that fails must not keep an instance from being cancelled.
    run.late_failure = None;
    Ok(())
}

pub(crate) fn no_such_wait() -> Failure {
    Failure::new("wait_not_found", "A espera não existe ou já terminou.")
}
