//! A run whose agent has gone silent fails. It is never queued again: the agent may have filed the invoice already.

use esteira_core::{KeyPart, Result};
use esteira_store::ports::Lane;
use esteira_store::retry;
use esteira_store::work::{Job, Work};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Run, RunError, RunId, RunStatus, end};

#[derive(Serialize, Deserialize)]
pub struct CheckSilence {
    pub run: RunId,
}

impl Work for CheckSilence {
    const KIND: &'static str = "check-silence";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.run
    }
}

pub async fn check_silence(job: Job<CheckSilence>, reachable_since: Timestamp) -> Result<()> {
    retry(|| async {
        let run = job.db.get::<Run>(&job.work.run).await?.filter(|run| run.status.is_with_an_agent());
        let Some(mut run) = run else { return Ok(()) };
        let Some(claim) = &mut run.claim else { return Ok(()) };
        let mut tx = job.db.tx();
        let deadline = claim.silent_at(claim.last_heard.max(reachable_since));
        if deadline > job.db.now() {
            claim.silence_check = deadline;
        } else {
            let message = format!("O agente ficou mais de {} s sem dar notícias.", claim.silence_timeout_seconds);
            let error = RunError { kind: Some("AgentSilent".to_owned()), message, stack: None };
            end(&mut tx, &mut run, RunStatus::Failed, Some(error));
        }
        tx.save(&run);
        job.finish(tx).await
    })
    .await
}
