//! Applies one command to an instance.

use crate::bpmn::elements::{bot_task, catching, subprocess, user_task};
use crate::model::Model;
use crate::run::{Path, Run};
use crate::state::State;
use crate::tokens::{ROOT, TokenKind};
use crate::{Command, Context, Effect, Failure, HistoryEvent, Status, TokenId, Variables};

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub state: State,
    pub history: Vec<HistoryEvent>,
    pub effects: Vec<Effect>,
}

/// Runs the instance until every token waits or ends. The same inputs always give the same result.
pub fn step(model: &Model, state: State, command: Command, context: &Context) -> Result<Step, Failure> {
    let mut run = Run::new(model, state, context);
    match command {
        Command::Start { variables } => start(&mut run, variables)?,
        Command::CompleteTask { task, variables } => user_task::complete(&mut run, task, variables)?,
        Command::AssignTask { task, assignee } => user_task::assign(&mut run, task, assignee)?,
        Command::Trigger { wait, variables } => trigger(&mut run, wait, variables)?,
        Command::BotSucceeded { wait, result } => bot_task::succeed(&mut run, wait, result)?,
        Command::BotFailed { wait, result, message } => bot_task::fail(&mut run, wait, result, &message)?,
        Command::Cancel => cancel(&mut run)?,
    }
    run.finish()
}

fn start(run: &mut Run, variables: Variables) -> Result<(), Failure> {
    if run.state.status != Status::Running || run.state.last_token != ROOT {
        return Err(Failure::new("already_started", "A instância já foi iniciada."));
    }
    let model = run.model;
    let start = model.nodes.get(model.body.start);
    let start = start.ok_or_else(|| Failure::new("not_deployable", "O modelo tem erros e não pode ser executado."))?;
    run.receive(ROOT, variables)?;
    for (name, value) in &model.body.data.initial {
        run.state.variables.entry(name).or_insert_with(|| value.clone());
    }
    run.notify(&mut Path::new(start, ROOT), &model.listeners.start)?;
    subprocess::begin(run, ROOT, &model.body, start)
}

fn trigger(run: &mut Run, wait: TokenId, variables: Variables) -> Result<(), Failure> {
    run.receive(wait, variables)?;
    match run.state.tokens.get(wait).map(|token| &token.kind) {
        Some(TokenKind::Timer(_)) => run.complete(wait),
        Some(TokenKind::ArmedTimer(_)) => catching::fire_timer(run, wait),
        Some(TokenKind::Bot) => {
            run.effects.push(Effect::CancelRun { wait });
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
    Ok(())
}

pub(crate) fn no_such_wait() -> Failure {
    Failure::new("wait_not_found", "A espera não existe ou já terminou.")
}
