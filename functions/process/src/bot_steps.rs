//! The runs of an instance's bot steps, which are queued and cancelled in the instance's own commits.

use std::sync::Arc;
use std::time::Duration;

use esteira_core::{Error, ErrorKind, Result, Uuid, later};
use esteira_engine::{BotRequest, TokenId};
use esteira_store::Tx;
use serde::{Deserialize, Serialize};

use crate::driver::Driver;
use crate::instances::Instance;
use crate::{Fate, connectors};

/// How many runs one commit queues, and how many it cancels. A work row sees to the rest.
const RUNS_A_COMMIT: usize = 10;
const MOST_ABANDONED: usize = 100;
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
        self.bot_steps.insert(wait, BotStep::Unqueued(request));
    }

    pub fn give_up_run(&mut self, wait: TokenId, activity: Arc<str>) {
        if let Some(run) = self.run_of(wait) {
            self.runs_to_cancel.push(run);
            self.abandoned.push((activity, run));
        }
    }

    fn unqueued(&self) -> impl Iterator<Item = TokenId> {
        let waits = self.bot_steps.keys().copied();
        waits.filter(|wait| self.run_of(*wait).is_none() && !self.failed_jobs.contains_key(wait))
    }
}

impl Driver {
    /// Queue the runs that steps have asked for, and cancel those that they gave up.
    /// True when one that is given up had already succeeded.
    pub(crate) async fn settle_runs(&self, tx: &mut Tx<'_>, instance: &mut Instance) -> Result<bool> {
        let (kept, mut had_succeeded) = (instance.runs_to_cancel.len().saturating_sub(RUNS_A_COMMIT), false);
        for run in instance.runs_to_cancel.split_off(kept) {
            let fate = self.runs.cancel(tx, run).await?;
            had_succeeded |= fate == Fate::Done;
            instance.abandoned.retain(|(_, other)| fate == Fate::Open || *other != run);
        }
        let mut is_more_now = !instance.runs_to_cancel.is_empty();
        if !is_more_now {
            let most = if instance.ended.is_some() { 0 } else { MOST_ABANDONED };
            instance.abandoned.drain(..instance.abandoned.len().saturating_sub(most));
            let (mut held, mut queued) = (Vec::new(), 0);
            for wait in instance.unqueued().collect::<Vec<_>>() {
                is_more_now = queued == RUNS_A_COMMIT;
                let Some(activity) = instance.state.wait(wait).map(|wait| wait.activity_id.clone()) else { continue };
                if is_more_now {
                    break;
                } else if held.contains(&activity) {
                    continue;
                }
                match self.queue_unless_in_doubt(tx, instance, wait, &activity).await {
                    Ok(true) => queued += 1,
                    Ok(false) => held.push(activity),
                    Err(error) if error.kind == ErrorKind::Invalid => {
                        queued += 1;
                        instance.fail_job(wait, &error, tx.db().now(), None);
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        let (now, clock) = (tx.db().now(), tx.db().clock());
        let due = if is_more_now { Some(now) } else { instance.unqueued().next().map(|_| later(now, STOP_CHECK)) };
        instance.settling = due.map(|due| (due, clock.new_id()));
        Ok(had_succeeded)
    }

    /// A step that comes round again must not have its work done twice. False while an agent is still at a run that
    /// the same element gave up.
    async fn queue_unless_in_doubt(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        wait: TokenId,
        activity: &str,
    ) -> Result<bool> {
        while let Some(at) = instance.abandoned.iter().position(|(other, _)| **other == *activity) {
            let fate = self.runs.fate(tx.db(), instance.abandoned[at].1).await?;
            if fate == Fate::Open {
                return Ok(false);
            }
            let (_, run) = instance.abandoned.remove(at);
            if fate == Fate::Done {
                let message = format!(
                    "A execução {run} desta etapa teve sucesso depois de interrompida. Repeti-la pode dobrar o trabalho."
                );
                return Err(Error::invalid("succeeded_late", message));
            }
        }
        self.queue_run(tx, instance, wait).await.map(|()| true)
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
