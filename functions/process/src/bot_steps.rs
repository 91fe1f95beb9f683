//! The runs of an instance's bot steps, which are queued and cancelled in the instance's own commits.

use std::sync::Arc;
use std::time::Duration;

use esteira_core::{ErrorKind, Result, Uuid, later};
use esteira_engine::{BotRequest, TokenId};
use esteira_store::Tx;
use serde::{Deserialize, Serialize};

use crate::abandoned::{Abandoned, digest};
use crate::driver::Driver;
use crate::instances::Instance;
use crate::{Fate, connectors};

/// How many runs one commit queues, and how many it cancels. A work row sees to the rest.
const RUNS_A_COMMIT: usize = 10;
/// How often a step looks again at the agent that it is waiting to stop.
const STOP_CHECK: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotStep {
    Unqueued(BotRequest),
    Queued(Uuid),
}

impl Instance {
    pub fn run_of(&self, wait: TokenId) -> Option<Uuid> {
        if let Some(BotStep::Queued(run)) = self.bot_steps.get(&wait) { Some(*run) } else { None }
    }

    pub fn ask_for_run(&mut self, wait: TokenId, request: BotRequest) {
        self.requests.insert(wait, digest(&request));
        self.bot_steps.insert(wait, BotStep::Unqueued(request));
    }

    pub fn give_up_run(&mut self, wait: TokenId, element: Arc<str>) {
        if let Some(run) = self.run_of(wait) {
            self.runs_to_cancel.push(run);
            let request = self.requests.remove(&wait).unwrap_or_default();
            self.abandoned.push(Abandoned { element, run, request, is_reported: false });
        }
    }

    fn unqueued(&self) -> impl Iterator<Item = TokenId> {
        let waits = self.bot_steps.keys().copied();
        waits.filter(|wait| self.run_of(*wait).is_none() && !self.failed_jobs.contains_key(wait))
    }
}

impl Driver {
    /// Queue the runs that steps have asked for, and cancel those that they gave up.
    pub(crate) async fn settle_runs(&self, tx: &mut Tx<'_>, instance: &mut Instance) -> Result<()> {
        let (db, kept) = (tx.db(), instance.runs_to_cancel.len().saturating_sub(RUNS_A_COMMIT));
        for run in instance.runs_to_cancel.split_off(kept) {
            if self.runs.cancel(tx, run).await? == Fate::Undone {
                instance.abandoned.retain(|abandoned| abandoned.run != run);
            }
        }
        if instance.ended.is_some() {
            instance.abandoned.clear();
        }
        let mut is_more_now = !instance.runs_to_cancel.is_empty();
        if !is_more_now {
            let unqueued = instance.unqueued().collect();
            let ready = self.screen(db, instance, unqueued).await?;
            is_more_now = ready.len() > RUNS_A_COMMIT;
            for wait in ready.into_iter().take(RUNS_A_COMMIT) {
                match self.queue_run(tx, instance, wait).await {
                    Err(error) if error.kind == ErrorKind::Invalid => instance.fail_job(wait, &error, db.now(), None),
                    outcome => outcome?,
                }
            }
        }
        let pause = if is_more_now { Some(Duration::ZERO) } else { instance.unqueued().next().map(|_| STOP_CHECK) };
        instance.settling = pause.map(|pause| (later(db.now(), pause), db.clock().new_id()));
        Ok(())
    }

    pub(crate) async fn queue_run(&self, tx: &mut Tx<'_>, instance: &mut Instance, wait: TokenId) -> Result<()> {
        let run = match instance.bot_steps.get(&wait) {
            Some(BotStep::Unqueued(request)) => {
                let request = connectors::resolve(tx.db(), request.clone()).await?;
                self.runs.queue(tx, instance.id, request).await?
            }
            Some(BotStep::Queued(failed)) => self.runs.queue_again(tx, *failed).await?,
            None => return Ok(()),
        };
        instance.bot_steps.insert(wait, BotStep::Queued(run));
        Ok(())
    }
}
