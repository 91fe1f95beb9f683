//! Processes and bots need each other, and neither depends on the other: they meet here.

use std::sync::Arc;

use async_trait::async_trait;
use esteira_bots::{Download, NewRun, RunId, StepFiles, StepRunEnded, steps};
use esteira_core::{Result, Uuid};
use esteira_process::{AttachedFile, attached_file};
use esteira_process::{BotFailure, BotOutcome, BotRequest, BotRuns, Fate, InstanceId, Process, RunEnding};
use esteira_store::work::Job;
use esteira_store::{Db, Tx};

pub struct BotSteps;

#[async_trait]
impl BotRuns for BotSteps {
    async fn queue(&self, tx: &mut Tx<'_>, instance: InstanceId, request: BotRequest) -> Result<Uuid> {
        let new = NewRun {
            task: request.task,
            params: Some(request.params),
            priority: Some(request.priority),
            ..NewRun::default()
        };
        Ok(steps::queue(tx, instance.0, &request.bot, new).await?.0)
    }

    async fn queue_again(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<Uuid> {
        Ok(steps::queue_again(tx, RunId(run)).await?.0)
    }

    async fn cancel(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<Fate> {
        steps::cancel(tx, RunId(run)).await.map(fate)
    }

    async fn fates(&self, db: &Db, runs: &[Uuid]) -> Result<Vec<Fate>> {
        let runs: Vec<_> = runs.iter().copied().map(RunId).collect();
        Ok(steps::are_done(db, &runs).await?.into_iter().map(fate).collect())
    }

    async fn ended(&self, db: &Db, runs: &[Uuid]) -> Result<Vec<Uuid>> {
        let runs: Vec<_> = runs.iter().copied().map(RunId).collect();
        Ok(steps::ended(db, &runs).await?.into_iter().map(|run| run.0).collect())
    }

    async fn ending(&self, db: &Db, run: Uuid) -> Result<Option<RunEnding>> {
        let ending = steps::ending(db, RunId(run)).await?;
        Ok(ending.map(|steps::Ending { result, output, failure, is_repeatable }| {
            let failure = failure.map(|(kind, message)| BotFailure { kind, message });
            RunEnding { outcome: BotOutcome { result, output, failure, ..BotOutcome::default() }, is_repeatable }
        }))
    }
}

#[async_trait]
impl StepFiles for BotSteps {
    async fn download(&self, db: &Db, instance: Uuid, file: Uuid) -> Result<Option<Download>> {
        let found = attached_file(db, InstanceId(instance), file).await?;
        Ok(found
            .map(|AttachedFile { name, size, content_type, url }| Download::new(url, name, size as u64, content_type)))
    }
}

fn fate(is_done: Option<bool>) -> Fate {
    is_done.map_or(Fate::Open, |is_done| if is_done { Fate::Done } else { Fate::Undone })
}

pub async fn resume(process: Arc<Process>, job: Job<StepRunEnded>) -> Result<()> {
    process.jobs.resume(&job, InstanceId(job.work.instance), job.work.run.0).await
}
