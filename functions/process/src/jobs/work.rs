//! The handlers that workers run. Each checks the instance first, since its wait may be long over.

use std::time::{Duration, Instant};

use esteira_core::{Error, ErrorKind, Result, Uuid};
use esteira_engine::{Command, Errand, Failure, Retries, TokenId, WaitKind};
use esteira_store::work::{Job, LEASE_LOST};
use esteira_store::{Db, Stored, Tx, retry};
use jiff::SignedDuration;

use super::Jobs;
use super::records::{DoDue, SettleRuns};
use crate::RunEnding;
use crate::bot_steps::BotStep;
use crate::driver::{Cause, RESULT_PENDING};
use crate::instances::{Instance, InstanceId, Origin, require_instance};
use crate::suspension::SUSPENDED;
use crate::{events, variables};

/// Flowable's, for a job whose element has no cycle.
const DEFAULT_RETRIES: Retries = Retries { attempts: 3, pause: SignedDuration::from_secs(10) };
const STEPS_A_COMMIT: usize = 500;
const TIME_A_COMMIT: Duration = Duration::from_secs(1);
/// Only the retry of a job with this code makes a new run.
pub(super) const BOT_FAILED: &str = Failure::BOT_FAILED;
const ENDLESS_LOOP: &str = "endless_loop";

/// A batch that did not commit.
struct Setback {
    error: Error,
    /// The wait that was being ended, and how many had been before it.
    wait: TokenId,
    before: usize,
}

impl Jobs {
    /// End as many of an instance's due waits as fit one commit. One that fails gets a commit of its own.
    pub(crate) async fn do_due(&self, job: Job<DoDue>) -> Result<()> {
        retry(|| async {
            let mut most = STEPS_A_COMMIT;
            loop {
                match self.end_due_waits(&job, most).await? {
                    None => return Ok(()),
                    Some(Setback { error, wait, before: 0 }) => {
                        return self.fail(&job, job.work.wait.0, wait, error).await;
                    }
                    Some(Setback { before, .. }) => most = before,
                }
            }
        })
        .await
    }

    async fn end_due_waits(&self, job: &Job<DoDue>, most: usize) -> Result<Option<Setback>> {
        let (db, began) = (&job.db, Instant::now());
        let (mut instance, mut tx) = (require_instance(db, job.work.wait.0).await?, db.tx());
        let (mut due, mut ended) = (Vec::new(), Vec::new());
        // What involves another record ends the batch.
        while ended.len() < most && tx.records() == 0 && instance.runs_to_cancel.is_empty() || ended.is_empty() {
            if due.is_empty() {
                due = instance.due_by(db.now());
            }
            let Some(wait) = due.pop() else { break };
            let Some(kind) = instance.state.wait(wait).map(|wait| wait.kind) else { continue };
            // An errand goes by what is committed, so it has a commit to itself.
            let is_errand = matches!(kind, WaitKind::Job { errand: Some(_), .. });
            if is_errand && !ended.is_empty() {
                break;
            }
            if let Err(error) = self.end_unattended(&mut tx, &mut instance, wait).await {
                return setback(error, wait, ended.len());
            }
            ended.push(wait);
            // One that fails from here on is tried again as the first of a batch.
            instance.unsaved.in_a_hurry = true;
            if is_errand || began.elapsed() > TIME_A_COMMIT {
                break;
            }
        }
        let Some(first) = ended.first().copied() else { return Ok(None) };
        match self.commit(job, tx, &mut instance).await {
            Err(error) => setback(error, first, ended.len() / 2),
            Ok(()) => Ok(None),
        }
    }

    async fn end_unattended(&self, tx: &mut Tx<'_>, instance: &mut Instance, wait: TokenId) -> Result<()> {
        let is_immediate = instance.state.is_immediate(wait);
        if is_immediate && instance.is_looping() {
            let message =
                "O processo avançou demais sem esperar por nada; há um laço sem fim? Repita o job para continuar.";
            return Err(Error::invalid(ENDLESS_LOOP, message));
        }
        self.attempt(tx, instance, wait, if is_immediate { Cause::Model } else { Cause::World }).await
    }

    /// Do whatever a wait is due for, or has failed at. A run that did its work is not repeated: only what follows it.
    pub(super) async fn attempt(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        wait: TokenId,
        cause: Cause,
    ) -> Result<()> {
        let (db, failed) = (tx.db(), instance.failed_jobs.remove(&wait));
        let command = match instance.bot_steps.get(&wait) {
            Some(BotStep::Queued(run)) if failed.is_none_or(|failed| failed.code != BOT_FAILED) => {
                Command::BotEnded { wait, outcome: self.ending(db, *run).await?.outcome }
            }
            Some(_) => return self.driver.queue_run(tx, instance, wait).await,
            None => return self.do_errand_and_trigger(tx, instance, Command::trigger(wait), wait, cause).await,
        };
        self.driver.step(db, instance, command, cause).await
    }

    /// The receiver of a message and its sender move on in one commit, so that no answer can come too early.
    pub(super) async fn do_errand_and_trigger(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        mut trigger: Command,
        wait: TokenId,
        cause: Cause,
    ) -> Result<()> {
        let errand = instance.state.wait(wait).and_then(|wait| match wait.kind {
            WaitKind::Job { errand, .. } => {
                Some((errand?.clone(), instance.correlation_key(wait.instance).map(str::to_owned)))
            }
            _ => None,
        });
        if let Some((errand, business_key)) = errand {
            let origin = Origin {
                business_key: business_key.as_deref(),
                cause: Cause::Model,
                unattended: instance.unattended,
                siblings: instance.thrown,
            };
            instance.thrown = instance.thrown.saturating_add(1);
            match errand {
                Errand::Message(message) => {
                    events::deliver(&self.driver, tx, message, origin, Some(instance)).await?;
                }
                Errand::Start(detached) => {
                    let outputs = self.start_detached(tx, *detached, &instance.zone, origin).await?;
                    if let Command::Trigger { variables, .. } = &mut trigger {
                        variables.extend(outputs);
                    }
                }
            }
        }
        if instance.state.wait(wait).is_none() {
            // Its own message has interrupted it.
            return Ok(());
        }
        self.driver.step(tx.db(), instance, trigger, cause).await
    }

    /// Resume the step that waits for a run that has ended.
    pub async fn resume<W: Sync>(&self, job: &Job<W>, id: InstanceId, run: Uuid) -> Result<()> {
        retry(|| async {
            let (mut instance, mut tx) = (require_instance(&job.db, id).await?, job.db.tx());
            let wait = instance.bot_steps.keys().copied().find(|wait| instance.run_of(*wait) == Some(run));
            let Some(wait) = wait.filter(|wait| !instance.failed_jobs.contains_key(wait)) else { return Ok(()) };
            let resumed = async {
                self.attempt(&mut tx, &mut instance, wait, Cause::World).await?;
                self.commit(job, tx, &mut instance).await
            };
            match resumed.await {
                Err(error) if is_failure(&error) => self.fail(job, id, wait, error).await,
                outcome => outcome,
            }
        })
        .await
    }

    pub(crate) async fn settle_runs(&self, job: Job<SettleRuns>) -> Result<()> {
        retry(|| async {
            let mut instance = require_instance(&job.db, job.work.instance).await?;
            self.commit(&job, job.db.tx(), &mut instance).await
        })
        .await
    }

    async fn commit<W>(&self, job: &Job<W>, mut tx: Tx<'_>, instance: &mut Stored<Instance>) -> Result<()> {
        self.driver.save(&mut tx, instance).await?;
        job.finish(tx).await
    }

    async fn ending(&self, db: &Db, run: Uuid) -> Result<RunEnding> {
        self.ending_if_any(db, run).await?.ok_or_else(|| Error::internal("the run has not ended"))
    }

    /// An agent is a caller like any other, and cannot set a reserved variable.
    pub(super) async fn ending_if_any(&self, db: &Db, run: Uuid) -> Result<Option<RunEnding>> {
        let mut ending = self.driver.runs.ending(db, run).await?;
        ending.iter_mut().for_each(|it| it.outcome.output.retain(|name, _| variables::sendable_name(name).is_ok()));
        Ok(ending)
    }

    /// What would be a caller's error leaves the instance as it was, with a failed job.
    async fn fail<W>(&self, job: &Job<W>, id: InstanceId, wait: TokenId, mut error: Error) -> Result<()> {
        let (db, mut instance) = (&job.db, require_instance(&job.db, id).await?);
        if error.code == SUSPENDED && !instance.suspended && instance.run_of(wait).is_some() {
            return Err(Error::contended());
        }
        // The result is on its way, unless its step has failed. This work is tried again after it.
        if error.code == RESULT_PENDING
            && !instance.failed_jobs.keys().any(|wait| instance.bot_steps.contains_key(wait))
        {
            return Err(error);
        }
        let is_job = matches!(instance.state.wait(wait).ok_or_else(Error::contended)?.kind, WaitKind::Job { .. });
        let is_hopeless = match instance.run_of(wait) {
            Some(_) if instance.failed_jobs.get(&wait).is_some_and(|failed| failed.code == BOT_FAILED) => {
                // A new run was refused, and is still what a retry has to make.
                error.code = BOT_FAILED;
                true
            }
            Some(run) => error.code == BOT_FAILED && !self.ending(db, run).await?.is_repeatable,
            None => error.code == ENDLESS_LOOP,
        };
        let retries = match error.code == SUSPENDED && instance.suspended {
            // A run's result, which is taken once the instance is active.
            true => Some(Retries { attempts: u32::MAX, pause: SignedDuration::ZERO }),
            false => self.driver.retries(db, &mut instance, wait).await?.or(is_job.then_some(DEFAULT_RETRIES)),
        };
        tracing::warn!(instance = %id, code = error.code, "a job failed");
        instance.fail_job(wait, &error, db.now(), retries.filter(|_| !is_hopeless));
        self.commit(job, db.tx(), &mut instance).await
    }
}

/// The model's or the tenant's doing, and not the platform's.
fn is_failure(error: &Error) -> bool {
    use ErrorKind::{Conflict, Invalid, NotFound, TooLarge};
    matches!(error.kind, Invalid | TooLarge | NotFound | Conflict) && error.code != LEASE_LOST
}

fn setback(error: Error, wait: TokenId, before: usize) -> Result<Option<Setback>> {
    if is_failure(&error) { Ok(Some(Setback { error, wait, before })) } else { Err(error) }
}
