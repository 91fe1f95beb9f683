//! What happens to a run when nothing else does: a retry's pause ends, a queued run expires, an agent goes silent.

use esteira_core::{KeyPart, Result, later};
use esteira_store::ports::Lane;
use esteira_store::work::{Job, Work};
use esteira_store::{Tx, retry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::concurrency::release_key;
use super::lifecycle::{AGENT_SILENT, offer};
use super::records::AIM_CHECK;
use super::{Gate, Run, RunError, RunId, RunStatus, end, let_agent_go, require_run};
use crate::downtime::listening_since;
use crate::fleet::FleetInstance;

#[derive(Serialize, Deserialize)]
pub struct CheckRun {
    pub run: RunId,
}

impl Work for CheckRun {
    const KIND: &'static str = "check-run";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.run
    }
}

pub async fn check_run(job: Job<CheckRun>, reachable_since: Timestamp) -> Result<()> {
    retry(|| async {
        let (mut run, mut tx) = (require_run(&job.db, job.work.run).await?, job.db.tx());
        if run.next_check().is_none_or(|due| due > job.db.now()) {
            return Ok(());
        }
        match (run.status, run.gate) {
            (RunStatus::Pending, _) if run.expires.is_some_and(|expires| expires <= job.db.now()) => {
                fail(&mut tx, &mut run, "Expired", "Nenhum agente a reivindicou a tempo.".into()).await?;
            }
            (RunStatus::Pending, Gate::Until(_)) => offer(&mut tx, &mut run).await?,
            (RunStatus::Pending, _) => check_aim(&mut tx, &mut run).await?,
            _ => check_silence(&mut tx, &mut run, reachable_since).await?,
        }
        tx.save(&run);
        job.finish(tx).await
    })
    .await
}

/// A run that is aimed at an instance that is offline lets the others of its key go first.
async fn check_aim(tx: &mut Tx<'_>, run: &mut Run) -> Result<()> {
    let (db, id) = (tx.db(), (run.bot.clone(), run.request.instance_id.clone().unwrap_or_default()));
    if db.get::<FleetInstance>(&id).await?.is_some_and(|instance| instance.is_online(db.now())) {
        run.gate = Gate::HoldsKey(db.now());
    } else {
        release_key(tx, run).await?;
        run.gate = Gate::Until(later(db.now(), AIM_CHECK));
    }
    Ok(())
}

/// A silent run is not retried by itself: its agent may have filed the invoice already.
async fn check_silence(tx: &mut Tx<'_>, run: &mut Run, reachable_since: Timestamp) -> Result<()> {
    let (Some(claim), now) = (&mut run.claim, tx.db().now()) else { return Ok(()) };
    let deadline = claim.silent_at(claim.last_heard.max(listening_since(reachable_since, claim.silence_check, now)));
    if deadline > now {
        claim.silence_check = deadline;
        Ok(())
    } else if run.status.has_ended() {
        let_agent_go(tx, run).await
    } else {
        let message = format!("O agente ficou mais de {} s sem dar notícias.", claim.silence_timeout_seconds);
        fail(tx, run, AGENT_SILENT, message).await
    }
}

async fn fail(tx: &mut Tx<'_>, run: &mut Run, kind: &str, message: String) -> Result<()> {
    end(tx, run, RunStatus::Failed, Some(RunError { kind: Some(kind.to_owned()), message, stack: None })).await
}
