//! Joins the pure engine to the store: runs a step on an instance and gathers all that it changes into one commit.

use std::sync::Arc;

use esteira_core::{Error, ErrorKind, Result, UserId};
use esteira_engine::{Command, Context, Effect, Failure, Status, TokenId, Wait, WaitKind};
use esteira_store::{Stored, Tx};
use jiff::tz::TimeZone;

use crate::definitions::Models;
use crate::history::{self, Entry};
use crate::instances::{BotStep, Instance};
use crate::{BotRuns, tasks};

/// How many runs one commit queues, and how many it cancels. A work row sees to the rest.
const RUNS_A_COMMIT: usize = 10;
/// The code of a run's failure that nothing caught. Only its retry makes a new run.
pub const BOT_FAILED: &str = "bot_failed";
pub const RESULT_PENDING: &str = "run_result_pending";

pub struct Driver {
    pub models: Models,
    pub runs: Arc<dyn BotRuns>,
}

impl Driver {
    /// Carry out a caller's command and commit.
    pub async fn command(
        &self,
        mut tx: Tx<'_>,
        instance: &mut Stored<Instance>,
        command: Command,
        by: UserId,
    ) -> Result<()> {
        self.advance(&mut tx, instance, command, Some(by)).await?;
        tx.commit().await
    }

    /// Add all that a command changes to `tx`. After an error neither `tx` nor `instance` is of any more use;
    /// a failure of the model is `Invalid`.
    pub async fn advance(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Stored<Instance>,
        command: Command,
        by: Option<UserId>,
    ) -> Result<()> {
        let wait = if let Command::Trigger { wait, .. } = command { instance.state.wait(wait) } else { None };
        self.step(tx, instance, command, by).await?;
        let dropped_a_result = self.save(tx, instance).await?;
        // The path after a timer takes the work to be undone, and may well do it again.
        if dropped_a_result && wait.is_some_and(|wait| wait.kind != WaitKind::Bot) {
            return Err(Error::invalid(
                RESULT_PENDING,
                "O timer interromperia uma etapa cujo bot já concluiu o trabalho.",
            ));
        }
        Ok(())
    }

    /// Add the instance to `tx`, with the runs that its steps have asked for or given up.
    /// True when one that it gives up had already succeeded.
    pub async fn save(&self, tx: &mut Tx<'_>, instance: &mut Stored<Instance>) -> Result<bool> {
        let unqueued: Vec<_> = instance.unqueued_bot_steps().take(RUNS_A_COMMIT).collect();
        for wait in unqueued {
            self.queue_run(tx, instance, wait).await?;
        }
        let (kept, mut had_succeeded) = (instance.runs_to_cancel.len().saturating_sub(RUNS_A_COMMIT), false);
        for run in instance.runs_to_cancel.split_off(kept) {
            had_succeeded |= self.runs.cancel(tx, run).await?;
        }
        let unsettled = !instance.runs_to_cancel.is_empty() || instance.unqueued_bot_steps().next().is_some();
        instance.settling = unsettled.then(|| (tx.db().now(), tx.db().clock().new_id()));
        tx.save(instance);
        Ok(had_succeeded)
    }

    async fn step(&self, tx: &mut Tx<'_>, instance: &mut Instance, command: Command, by: Option<UserId>) -> Result<()> {
        let model = self.models.of(tx.db(), instance).await?;
        let (now, zone) = (tx.db().now(), TimeZone::get(&instance.zone).map_err(Error::internal)?);
        let (instance_id, user_id) = (instance.id.to_string(), by.map(|user| user.to_string()));
        let context = Context {
            now,
            zone: &zone,
            instance_id: &instance_id,
            business_key: instance.business_key.as_deref(),
            user_id: user_id.as_deref(),
        };
        let completed = if let Command::CompleteTask { task, .. } = command { by.map(|by| (task, by)) } else { None };
        let failed_step = if let Command::BotFailed { wait, .. } = command { instance.state.wait(wait) } else { None };
        let step = esteira_engine::step(&model, std::mem::take(&mut instance.state), command, &context);
        let step = step.map_err(|failure| refused(failure, failed_step))?;
        instance.state = step.state;
        tasks::check_inbox_rows(instance)?;
        if instance.state.status() != Status::Running {
            instance.ended = Some(now);
        }
        note_effects(instance, step.effects);
        if !step.history.is_empty() {
            history::append(tx, instance, Entry { at: now, events: step.history, completed });
        }
        Ok(())
    }

    async fn queue_run(&self, tx: &mut Tx<'_>, instance: &mut Instance, wait: TokenId) -> Result<()> {
        let Some(BotStep::Unqueued(request)) = instance.bot_steps.get(&wait) else { return Ok(()) };
        match self.runs.queue(tx, instance.id, request.clone()).await {
            Ok(run) => drop(instance.bot_steps.insert(wait, BotStep::Queued(run))),
            Err(error) if error.kind == ErrorKind::Invalid => instance.fail_job(wait, &error, tx.db().now()),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

fn note_effects(instance: &mut Instance, effects: Vec<Effect>) {
    for effect in effects {
        match effect {
            Effect::QueueRun { wait, request } => drop(instance.bot_steps.insert(wait, BotStep::Unqueued(request))),
            Effect::CancelRun { wait } => instance.runs_to_cancel.extend(instance.run_of(wait)),
        }
    }
    let state = &instance.state;
    instance.bot_steps.retain(|wait, _| state.wait(*wait).is_some());
    instance.failed_jobs.retain(|wait, _| state.wait(*wait).is_some());
}

fn refused(failure: Failure, failed_step: Option<Wait>) -> Error {
    let uncaught = failure.code == "uncaught_error"
        && failed_step.is_some_and(|step| Some(step.activity_id) == failure.element_id);
    Error::invalid(if uncaught { BOT_FAILED } else { failure.code }, failure.message)
}
