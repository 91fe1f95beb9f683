use std::collections::HashSet;
use std::sync::Arc;

use esteira_core::rights::{Manager, Member};
use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_engine::{BotOutcome, Channel, Command, TokenId, Variables, Wait, WaitKind};
use esteira_store::{Db, Order, Storage, Stored, Tx, Window, retry};

use super::records::FAILED_JOBS;
use super::views::{FailedJobView, WaitType, WaitView};
use super::work::BOT_FAILED;
use crate::bot_steps::BotStep;
use crate::driver::{Cause, Driver};
use crate::events;
use crate::instances::{Instance, InstanceRef, InstanceView, TokenRef, Viewer, require_instance};
use crate::variables::SentVariables;

pub struct Jobs {
    storage: Storage,
    pub(super) driver: Arc<Driver>,
}

impl Jobs {
    pub(crate) fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    /// The instance's own, without those of the instances that it has called.
    pub async fn waits(&self, member: &Member, id: InstanceRef) -> Result<Vec<WaitView>> {
        let db = self.storage.tenant(member);
        let (instance, part) = Viewer::of(member).part(&db, id).await?;
        let model = self.driver.models.get(&db, &part.row.2.0, part.row.2.1).await?;
        let is_dead = |wait: &Wait| instance.failed_jobs.get(&wait.id).is_some_and(|failed| failed.retry_at.is_none());
        let waits: Vec<_> = instance.state.waits().filter(|wait| wait.instance == id.1 && !is_dead(wait)).collect();
        let runs: Vec<_> = waits.iter().filter_map(|wait| instance.run_of(wait.id)).collect();
        let ended: HashSet<_> = self.driver.runs.ended(&db, &runs).await?.into_iter().collect();
        let listens =
            waits.iter().any(|wait| matches!(wait.kind, WaitKind::Subscription(it) if it.channel == Channel::Signal));
        let coming = if listens { events::on_their_way(&db, id.0).await? } else { Vec::new() };
        let view = |wait: Wait| {
            let (run_id, retry_at) =
                (instance.run_of(wait.id), instance.failed_jobs.get(&wait.id).and_then(|it| it.retry_at));
            let kind = match wait.kind {
                _ if retry_at.is_some() => WaitType::Job,
                WaitKind::Timer { .. } => WaitType::Timer,
                WaitKind::Bot if run_id.is_some_and(|run| !ended.contains(&run)) => WaitType::Bot,
                WaitKind::Bot | WaitKind::Job { .. } => WaitType::Job,
                WaitKind::Enabled => WaitType::Enabled,
                WaitKind::Subscription(it) if coming.iter().any(|(name, sent)| it.hears(name, *sent)) => WaitType::Job,
                WaitKind::Subscription(it) => it.channel.into(),
            };
            let event = if let WaitKind::Subscription(it) = wait.kind { it.name.as_deref() } else { None };
            WaitView {
                id: TokenRef(id.0, wait.id),
                kind,
                activity_id: wait.activity_id.to_string(),
                name: model.element_name(wait.activity_id).map(str::to_owned),
                due_date: retry_at.or(wait.due()),
                event_name: event.map(str::to_owned),
                run_id,
            }
        };
        Ok(waits.into_iter().map(view).collect())
    }

    /// Make one wait happen now. A run that goes on is left as if done, and so is the work of a dead letter.
    pub async fn trigger(
        &self,
        manager: &Manager,
        id: InstanceRef,
        TokenRef(root, wait): TokenRef,
        sent: Valid<SentVariables>,
    ) -> Result<InstanceView> {
        let (db, cause) = (self.storage.tenant(manager), Cause::Caller(manager.user));
        retry(|| async {
            let (mut instance, mut tx) = (require_instance(&db, id.0).await?, db.tx());
            if root != id.0 || instance.state.wait(wait).is_none() || !instance.state.is_within(wait, id.1) {
                return Err(Error::not_found("wait_not_found", "A instância não tem esta espera."));
            }
            self.make_happen(&mut tx, &mut instance, wait, sent.to_variables(), cause).await?;
            self.driver.save(&mut tx, &mut instance).await?;
            tx.commit().await.map(|()| instance.row().into())
        })
        .await
    }

    async fn make_happen(
        &self,
        tx: &mut Tx<'_>,
        instance: &mut Instance,
        wait: TokenId,
        variables: Variables,
        cause: Cause,
    ) -> Result<()> {
        let failed = instance.failed_jobs.get(&wait);
        let is_dead = failed.is_some_and(|failed| failed.retry_at.is_none());
        let ending = match instance.bot_steps.get(&wait) {
            Some(BotStep::Queued(_))
                if !is_dead && failed.is_some_and(|it| it.code == BOT_FAILED) && variables.is_empty() =>
            {
                return self.attempt(tx, instance, wait, cause).await;
            }
            Some(BotStep::Queued(run)) => self.ending_if_any(tx.db(), *run).await?,
            Some(BotStep::Unqueued(_)) if !is_dead => {
                return Err(Error::conflict("run_not_queued", "A execução desta etapa ainda não foi enfileirada."));
            }
            _ => None,
        };
        // Going past a run that has ended must not lose its result.
        let command = match ending.map(|ending| ending.outcome) {
            Some(outcome) => {
                let failure = outcome.failure.filter(|_| !is_dead);
                Command::BotEnded { wait, outcome: BotOutcome { failure, overrides: variables, ..outcome } }
            }
            None => Command::Trigger { wait, variables },
        };
        if is_dead {
            return self.driver.step(tx.db(), instance, command, cause).await;
        }
        self.do_errand_and_trigger(tx, instance, command, wait, cause).await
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

    /// Try a failed job again. When it fails as before, that is the caller's error and the job stays.
    pub async fn retry(&self, manager: &Manager, id: TokenRef) -> Result<InstanceView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let (mut instance, mut tx) = (with_failed_job(&db, id).await?, db.tx());
            instance.unattended = 0;
            let attempt = self.attempt(&mut tx, &mut instance, id.1, Cause::Caller(manager.user)).await;
            // It is the job's message that has no receiver, not the request's path that is wrong.
            attempt.map_err(|it| {
                if it.kind == ErrorKind::NotFound { Error { kind: ErrorKind::Invalid, ..it } } else { it }
            })?;
            self.driver.save(&mut tx, &mut instance).await?;
            tx.commit().await.map(|()| instance.row().into())
        })
        .await
    }

    pub async fn dead_letter(&self, manager: &Manager, id: TokenRef) -> Result<InstanceView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut instance = with_failed_job(&db, id).await?;
            instance.failed_jobs.entry(id.1).and_modify(|failed| failed.retry_at = None);
            db.save(&instance).await.map(|()| instance.row().into())
        })
        .await
    }
}

async fn with_failed_job(db: &Db, TokenRef(id, wait): TokenRef) -> Result<Stored<Instance>> {
    let instance = db.get::<Instance>(&id).await?.filter(|instance| instance.failed_jobs.contains_key(&wait));
    instance.ok_or_else(|| Error::not_found("job_not_found", "Job com falha não encontrado."))
}
