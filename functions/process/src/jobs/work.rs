//! The handlers that workers run. Each checks the instance first, since its wait may be long over.

use esteira_core::{Error, ErrorKind, Result, Uuid};
use esteira_engine::{Command, TokenId};
use esteira_store::work::Job;
use esteira_store::{Db, Stored, retry};

use super::Jobs;
use super::records::{FireTimer, SettleRuns};
use crate::RunEnding;
use crate::driver::RESULT_PENDING;
use crate::instances::{Instance, InstanceId, TokenRef, require_instance};

impl Jobs {
    pub(crate) async fn fire_timer(&self, job: Job<FireTimer>) -> Result<()> {
        let TokenRef(id, wait) = job.work.wait;
        retry(|| async {
            let instance = require_instance(&job.db, id).await?;
            if instance.state.wait(wait).is_none() || instance.failed_jobs.contains_key(&wait) {
                return Ok(());
            }
            self.end_wait(&job, instance, wait, timer_command(wait)).await
        })
        .await
    }

    /// Resume the step that waits for a run that has ended.
    pub async fn resume<W: Sync>(&self, job: &Job<W>, id: InstanceId, run: Uuid) -> Result<()> {
        retry(|| async {
            let instance = require_instance(&job.db, id).await?;
            let wait = instance.bot_steps.keys().copied().find(|wait| instance.run_of(*wait) == Some(run));
            let Some(wait) = wait.filter(|wait| !instance.failed_jobs.contains_key(wait)) else { return Ok(()) };
            self.end_wait(job, instance, wait, self.run_command(&job.db, wait, run).await?).await
        })
        .await
    }

    pub(crate) async fn settle_runs(&self, job: Job<SettleRuns>) -> Result<()> {
        retry(|| async {
            let (mut instance, mut tx) = (require_instance(&job.db, job.work.instance).await?, job.db.tx());
            self.driver.save(&mut tx, &mut instance).await?;
            job.finish(tx).await
        })
        .await
    }

    pub(super) async fn run_command(&self, db: &Db, wait: TokenId, run: Uuid) -> Result<Command> {
        let ending = self.driver.runs.ending(db, run).await?.ok_or_else(|| Error::internal("the run has not ended"))?;
        Ok(match ending {
            RunEnding { result, failure: None } => Command::BotSucceeded { wait, result },
            RunEnding { result, failure: Some(message) } => Command::BotFailed { wait, result, message },
        })
    }

    /// What would be a caller's error leaves the instance as it was, with a failed job.
    async fn end_wait<W>(
        &self,
        job: &Job<W>,
        mut instance: Stored<Instance>,
        wait: TokenId,
        command: Command,
    ) -> Result<()> {
        let (id, mut tx) = (instance.id, job.db.tx());
        let ended = async {
            self.driver.advance(&mut tx, &mut instance, command, None).await?;
            job.finish(tx).await
        };
        let error = match ended.await {
            Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::TooLarge) => error,
            other => return other,
        };
        let (mut instance, mut tx) = (require_instance(&job.db, id).await?, job.db.tx());
        // The result is on its way, unless its step has failed. This work is tried again after it.
        if error.code == RESULT_PENDING
            && !instance.failed_jobs.keys().any(|wait| instance.bot_steps.contains_key(wait))
        {
            return Err(error);
        }
        instance.state.wait(wait).ok_or_else(Error::contended)?;
        tracing::warn!(instance = %id, code = error.code, "a job failed and waits for a retry");
        instance.fail_job(wait, &error, job.db.now());
        self.driver.save(&mut tx, &mut instance).await?;
        job.finish(tx).await
    }
}

pub fn timer_command(wait: TokenId) -> Command {
    Command::Trigger { wait, variables: Default::default() }
}
