//! Joins the pure engine to the store: runs a step on an instance and gathers all that it changes into one commit.

use std::sync::Arc;

use esteira_core::{Error, ErrorKind, Result, UserId};
use esteira_engine::{Command, Context, Effect, Failure, Status, TokenId, bpmn};
use esteira_store::{Stored, Tx};
use jiff::tz::TimeZone;

use crate::BotRuns;
use crate::definitions::Models;
use crate::history::{self, Entry};
use crate::instances::{BotStep, Instance};

/// How many runs one commit queues, and how many it cancels. A work row sees to the rest.
const RUNS_A_COMMIT: usize = 10;

pub struct Driver {
    pub models: Models,
    pub runs: Arc<dyn BotRuns>,
}

impl Driver {
    /// Carry out a caller's command and commit. A failure of the model is the caller's error, and changes nothing.
    pub async fn command(
        &self,
        mut tx: Tx<'_>,
        instance: &mut Stored<Instance>,
        command: Command,
        by: UserId,
    ) -> Result<()> {
        self.step(&mut tx, instance, command, Some(by)).await?.map_err(refused)?;
        self.save(&mut tx, instance).await?;
        tx.commit().await
    }

    /// Carry out a command that nobody is waiting on. A failure of the model leaves the instance as it was.
    pub async fn attempt(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        command: Command,
    ) -> Result<Result<(), Failure>> {
        let before = instance.state.clone();
        Ok(self.step(tx, instance, command, None).await?.inspect_err(|_| instance.state = before))
    }

    /// Add the instance to `tx`, with the runs that its steps have asked for or given up.
    pub async fn save(&self, tx: &mut Tx<'_>, instance: &mut Stored<Instance>) -> Result<()> {
        let unqueued: Vec<_> = instance.unqueued_bot_steps().take(RUNS_A_COMMIT).collect();
        for wait in unqueued {
            self.queue_run(tx, instance, wait).await?;
        }
        let kept = instance.runs_to_cancel.len().saturating_sub(RUNS_A_COMMIT);
        for run in instance.runs_to_cancel.split_off(kept) {
            self.runs.cancel(tx, run).await?;
        }
        let unsettled = !instance.runs_to_cancel.is_empty() || instance.unqueued_bot_steps().next().is_some();
        instance.settling = unsettled.then(|| (tx.db().now(), tx.db().clock().new_id()));
        tx.save(instance);
        Ok(())
    }

    /// On a failure the instance has lost its state, and must not be saved as it is.
    async fn step(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        command: Command,
        by: Option<UserId>,
    ) -> Result<Result<(), Failure>> {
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
        let step = match bpmn::step(&model, std::mem::take(&mut instance.state), command, &context) {
            Ok(step) => step,
            Err(failure) => return Ok(Err(failure)),
        };
        instance.state = step.state;
        if instance.state.status() != Status::Running {
            instance.ended = Some(now);
        }
        note_effects(instance, step.effects);
        if !step.history.is_empty() {
            history::append(tx, instance, Entry { at: now, events: step.history, completed });
        }
        Ok(Ok(()))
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

pub fn refused(failure: Failure) -> Error {
    Error::invalid(failure.code, failure.message)
}
