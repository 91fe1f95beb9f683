use std::collections::HashSet;
use std::sync::Arc;

use esteira_core::rights::{Manager, Member};
use esteira_core::{Error, Result, Valid};
use esteira_engine::{Command, Variables, Wait, WaitKind};
use esteira_store::{Db, Order, Storage, Window, retry};

use super::records::FAILED_JOBS;
use super::views::{FailedJobView, WaitType, WaitView};
use super::work::timer_command;
use crate::driver::{BOT_FAILED, Driver};
use crate::instances::{BotStep, Instance, InstanceId, InstanceView, TokenRef, Viewer, require_instance};
use crate::variables::SentVariables;

pub struct Jobs {
    storage: Storage,
    pub(super) driver: Arc<Driver>,
}

impl Jobs {
    pub(crate) fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    pub async fn waits(&self, member: &Member, id: InstanceId) -> Result<Vec<WaitView>> {
        let db = self.storage.tenant(member);
        let instance = Viewer::of(member).instance(&db, id).await?;
        let model = self.driver.models.of(&db, &instance).await?;
        let waits: Vec<_> =
            instance.state.waits().filter(|wait| !instance.failed_jobs.contains_key(&wait.id)).collect();
        let runs: Vec<_> = waits.iter().filter_map(|wait| instance.run_of(wait.id)).collect();
        let ended: HashSet<_> = self.driver.runs.ended(&db, &runs).await?.into_iter().collect();
        let view = |wait: Wait| {
            let run_id = instance.run_of(wait.id);
            let (kind, due_date) = match wait.kind {
                WaitKind::Timer { due } => (WaitType::Timer, Some(due)),
                WaitKind::Bot if run_id.is_some_and(|run| !ended.contains(&run)) => (WaitType::Bot, None),
                WaitKind::Bot => (WaitType::Job, None),
            };
            let name = model.element_name(&wait.activity_id).map(str::to_owned);
            WaitView {
                id: TokenRef(id, wait.id),
                kind,
                activity_id: wait.activity_id.to_string(),
                name,
                due_date,
                run_id,
            }
        };
        Ok(waits.into_iter().map(view).collect())
    }

    /// Make one wait happen now.
    pub async fn trigger(
        &self,
        manager: &Manager,
        id: InstanceId,
        wait: TokenRef,
        sent: Valid<SentVariables>,
    ) -> Result<InstanceView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut instance = require_instance(&db, id).await?;
            let found = instance.state.wait(wait.1).filter(|_| wait.0 == id);
            let found = found.ok_or_else(|| Error::not_found("wait_not_found", "A instância não tem esta espera."))?;
            let mut variables = self.result_of(&db, &instance, &found).await?;
            variables.extend(sent.to_variables());
            let command = Command::Trigger { wait: wait.1, variables };
            self.driver.command(db.tx(), &mut instance, command, manager.user).await?;
            Ok(instance.row().into())
        })
        .await
    }

    /// The result variable of a bot step whose run has ended, which going past the step by hand must not lose.
    async fn result_of(&self, db: &Db, instance: &Instance, wait: &Wait) -> Result<Variables> {
        let Some(run) = instance.run_of(wait.id) else { return Ok(Variables::new()) };
        let (model, ending) = (self.driver.models.of(db, instance).await?, self.driver.runs.ending(db, run).await?);
        let name = model.result_variable(&wait.activity_id).map(str::to_owned);
        Ok(name.zip(ending.map(|ending| ending.result)).into_iter().collect())
    }

    /// Newest first.
    pub async fn failed(&self, manager: &Manager, window: &Window) -> Result<Vec<FailedJobView>> {
        let (db, lists) = (self.storage.tenant(manager), [FAILED_JOBS.of(())]);
        Ok(db
            .rows(&lists, Order::Descending, window.offset(), window.size())
            .await?
            .into_iter()
            .map(Into::into)
            .collect())
    }

    /// Try a failed job again. A run that did its work is not repeated: only what followed it is.
    /// When it fails as before, that is the caller's error and the job stays.
    pub async fn retry(&self, manager: &Manager, TokenRef(id, wait): TokenRef) -> Result<InstanceView> {
        let db = self.storage.tenant(manager);
        let not_found = || Error::not_found("job_not_found", "Job com falha não encontrado.");
        retry(|| async {
            let (mut instance, mut tx) = (db.get::<Instance>(&id).await?.ok_or_else(not_found)?, db.tx());
            let failed = instance.failed_jobs.remove(&wait).ok_or_else(not_found)?;
            let run = match instance.bot_steps.get(&wait) {
                Some(BotStep::Unqueued(request)) => self.driver.runs.queue(&mut tx, id, request.clone()).await?,
                Some(BotStep::Queued(run)) if failed.code == BOT_FAILED => {
                    self.driver.runs.queue_again(&mut tx, *run).await?
                }
                step => {
                    let command = match step {
                        Some(BotStep::Queued(run)) => self.run_command(&db, wait, *run).await?,
                        _ => timer_command(wait),
                    };
                    self.driver.command(tx, &mut instance, command, manager.user).await?;
                    return Ok(instance.row().into());
                }
            };
            instance.bot_steps.insert(wait, BotStep::Queued(run));
            self.driver.save(&mut tx, &mut instance).await?;
            tx.commit().await.map(|()| instance.row().into())
        })
        .await
    }
}
