//! The changes that people, agents, processes, schedules and deadlines all make: queueing a run and ending one.

use std::time::Duration;

use esteira_core::{Error, KeyPart, Result, Uuid, later};
use esteira_events::{Event, emit};
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Record, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::concurrency::{admit, release_key};
use super::{Gate, NewRun, Origin, Run, RunError, RunId, RunParams, RunStatus, require_run};
use crate::forms::check_params;
use crate::registry::require_bot;

const DEDUPLICATED_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const DEFAULT_RETRY_DELAY_SECONDS: u32 = 60;
pub const AGENT_SILENT: &str = "AgentSilent";
/// The failures of a handler that was cut off, left running or lost, so that its work may be done.
const IN_DOUBT: [&str; 3] = ["TaskTimeout", "AgentTerminated", AGENT_SILENT];
const MESSAGE_IN_EVENT: usize = 500;

/// A run that a process step waits for has ended. The process group handles this.
#[derive(Serialize, Deserialize)]
pub struct StepRunEnded {
    pub instance: Uuid,
    pub run: RunId,
}

impl Work for StepRunEnded {
    const KIND: &'static str = "step-run-ended";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.run
    }
}

#[derive(Serialize, Deserialize)]
pub struct Deduplication {
    /// The bot and the key.
    id: (String, String),
    run: RunId,
    expires: Timestamp,
}

impl Record for Deduplication {
    const KIND: &'static str = "run-deduplication";
    type Id = (String, String);

    fn id(&self) -> Self::Id {
        self.id.clone()
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

pub struct Enqueued {
    pub run: Run,
    /// Its deduplication key had been used, and this is the run from then.
    pub is_earlier: bool,
}

/// `new` has been validated.
pub async fn enqueue(tx: &mut Tx<'_>, bot: &str, new: NewRun, origin: Origin) -> Result<Enqueued> {
    let db = tx.db();
    let registered = require_bot(db, bot).await?;
    let run = Run::new(db.clock().new_id(), bot, origin, db.now());
    if let Some(key) = &new.deduplication_key {
        let id = (bot.to_owned(), key.clone());
        if let Some(earlier) = db.get::<Deduplication>(&id).await? {
            return Ok(Enqueued { run: require_run(db, earlier.run).await?.into_inner(), is_earlier: true });
        }
        tx.insert(Deduplication { id, run: run.id, expires: later(db.now(), DEDUPLICATED_FOR) });
    }
    // A schedule's parameters were checked when it was saved, while someone was there to be told.
    if !matches!(origin, Origin::Schedule(_)) {
        Box::pin(check_params(db, &registered, &new, origin)).await?;
    }
    Ok(Enqueued { run: insert(tx, Run { request: new, ..run }).await?, is_earlier: false })
}

/// Queue a new run for the same work as `old`, which has ended. The caller saves `old`.
pub async fn enqueue_again(tx: &mut Tx<'_>, old: &mut Run, origin: Origin) -> Result<Run> {
    if old.has_agent_at_work() {
        let message = "O agente ainda não soube do cancelamento e pode estar trabalhando. Tente de novo em instantes.";
        return Err(Error::conflict("agent_at_work", message));
    }
    if old.claim.as_ref().is_some_and(|claim| claim.succeeded_late) {
        let message = "O agente informou sucesso depois do fim da execução, então repeti-la dobraria o trabalho.";
        return Err(Error::conflict("succeeded_late", message));
    }
    let next = successor(tx, old, origin).await?;
    insert(tx, next).await
}

pub fn is_in_doubt(error: Option<&RunError>) -> bool {
    error.and_then(|error| error.kind.as_deref()).is_some_and(|kind| IN_DOUBT.contains(&kind))
}

/// End a run that its agent reports as failed, and retry it if its terms say so. The caller saves the run.
pub async fn fail_and_retry(tx: &mut Tx<'_>, run: &mut Run, error: Option<RunError>) -> Result<()> {
    if !is_in_doubt(error.as_ref()) && run.retries < run.request.max_retries.unwrap_or(0) {
        let delay = run.request.retry_delay_seconds.unwrap_or(DEFAULT_RETRY_DELAY_SECONDS);
        let gate = Gate::Until(later(tx.db().now(), Duration::from_secs(delay.into())));
        let retry = Run { gate, retries: run.retries + 1, ..successor(tx, run, run.origin).await? };
        insert(tx, retry).await?;
    }
    end(tx, run, RunStatus::Failed, error).await
}

/// Give the run its final status, and tell whoever waits for that. The caller saves the run.
pub async fn end(tx: &mut Tx<'_>, run: &mut Run, status: RunStatus, error: Option<RunError>) -> Result<()> {
    let now = tx.db().now();
    match &mut run.claim {
        Some(claim) if status == RunStatus::Canceled => claim.unaware_of_cancel = true,
        _ => release_key(tx, run).await?,
    }
    if status == RunStatus::Failed {
        let message = error.as_ref().map(|error| error.message.chars().take(MESSAGE_IN_EVENT).collect());
        let (bot, task, retry_run_id) =
            (run.bot.clone(), run.request.task.clone(), run.retried_as.map(|retry| retry.0));
        emit(tx, Event::RunFailed { bot, run_id: run.id.0, task, message, retry_run_id });
    }
    (run.status, run.error, run.ended) = (status, error, Some(now));
    if let Origin::Step(instance) = run.origin {
        tx.schedule(now, &StepRunEnded { instance, run: run.id });
    }
    Ok(())
}

/// The agent of a run that has ended is known to have stopped. The caller saves the run.
pub async fn let_agent_go(tx: &mut Tx<'_>, run: &mut Run) -> Result<()> {
    run.claim.iter_mut().for_each(|claim| claim.unaware_of_cancel = false);
    release_key(tx, run).await
}

/// Let the run wait for an agent from now on. The caller saves the run.
pub async fn offer(tx: &mut Tx<'_>, run: &mut Run) -> Result<()> {
    let life = run.request.expires_in_seconds.map(|life| Duration::from_secs(life.into()));
    run.expires = run.expires.or(life.map(|life| later(tx.db().now(), life)));
    admit(tx, run).await
}

async fn successor(tx: &mut Tx<'_>, old: &mut Run, origin: Origin) -> Result<Run> {
    let db = tx.db();
    let request = NewRun { params: Some(RunParams::of(db, old.id).await?), ..old.request.clone() };
    let next = Run { request, retry_of: Some(old.id), ..Run::new(db.clock().new_id(), &old.bot, origin, db.now()) };
    old.retried_as = Some(next.id);
    Ok(next)
}

async fn insert(tx: &mut Tx<'_>, mut run: Run) -> Result<Run> {
    if let Some(params) = run.request.params.take().filter(|params| !params.is_empty()) {
        run.has_params = true;
        tx.insert(RunParams { run: run.id, params });
    }
    if run.gate == Gate::Open {
        offer(tx, &mut run).await?;
    }
    Ok(tx.insert(run))
}
