//! The handlers that workers run. Each checks the instance first, since its wait may be long over.

use esteira_core::{Error, Result, Uuid};
use esteira_engine::{Command, TokenId};
use esteira_store::work::Job;
use esteira_store::{Db, Stored, retry};

use super::Jobs;
use super::records::{FireTimer, SettleRuns};
use crate::RunEnding;
use crate::driver::refused;
use crate::instances::{Instance, InstanceId, TokenRef, require_instance};

/// The code of a failed job whose run failed with nothing to catch that. Only its retry makes a new run.
pub const BOT_FAILED: &str = "bot_failed";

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

    async fn end_wait<W>(
        &self,
        job: &Job<W>,
        mut instance: Stored<Instance>,
        wait: TokenId,
        command: Command,
    ) -> Result<()> {
        let mut tx = job.db.tx();
        let failed_step = instance.state.wait(wait).filter(|_| matches!(command, Command::BotFailed { .. }));
        if let Err(mut failure) = self.driver.attempt(&mut tx, &mut instance, command).await? {
            if failure.code == "uncaught_error"
                && failed_step.is_some_and(|step| Some(step.activity_id) == failure.element_id)
            {
                failure.code = BOT_FAILED;
            }
            tracing::warn!(instance = %instance.id, code = failure.code, "a job failed and waits for a retry");
            instance.fail_job(wait, &refused(failure), job.db.now());
        }
        self.driver.save(&mut tx, &mut instance).await?;
        job.finish(tx).await
    }
}

pub fn timer_command(wait: TokenId) -> Command {
    Command::Trigger { wait, variables: Default::default() }
}
