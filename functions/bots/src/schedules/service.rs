use esteira_core::rights::Manager;
use esteira_core::{Error, Result, Valid, valid};
use esteira_schedule::Recurrence;
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{Overlap, SCHEDULES, Schedule, ScheduleId};
use crate::forms::check_params;
use crate::registry::require_bot;
use crate::runs::{NewRun, Origin, RunId};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct ScheduleTerms {
    #[garde(inner(custom(valid::name)))]
    name: Option<String>,
    /// Five fields, from minute to weekday, or a name such as `@daily`.
    cron: String,
    /// An IANA name. The tenant's by default.
    timezone: Option<String>,
    /// True by default.
    enabled: Option<bool>,
    overlap: Option<Overlap>,
    /// The run that each slot queues. It takes no `deduplicationKey`.
    #[garde(dive, custom(repeatable))]
    run: Option<NewRun>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleView {
    id: ScheduleId,
    name: Option<String>,
    cron: String,
    timezone: String,
    enabled: bool,
    overlap: Overlap,
    run: NewRun,
    next_run_at: Option<Timestamp>,
    last_run_id: Option<RunId>,
}

impl From<Schedule> for ScheduleView {
    fn from(schedule: Schedule) -> Self {
        let next_run_at = schedule.next_slot();
        let Schedule {
            id, name, enabled, overlap, run, last_run, recurrence: Recurrence { cron, timezone, .. }, ..
        } = schedule;
        Self { id, name, cron, timezone, enabled, overlap, run, next_run_at, last_run_id: last_run }
    }
}

pub struct Schedules {
    storage: Storage,
}

impl Schedules {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn create(&self, manager: &Manager, bot: &str, terms: Valid<ScheduleTerms>) -> Result<ScheduleView> {
        let db = self.storage.tenant(manager);
        let schedule = db.draft(terms.to_schedule(manager, bot, db.clock().new_id(), db.now())?);
        check_run(&db, &schedule).await?;
        retry(|| db.save(&schedule)).await?;
        Ok(schedule.into_inner().into())
    }

    /// Slots that passed while it was disabled are not made up for.
    pub async fn replace(
        &self,
        manager: &Manager,
        bot: &str,
        id: ScheduleId,
        terms: Valid<ScheduleTerms>,
    ) -> Result<ScheduleView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut schedule = require_schedule(&db, bot, id).await?;
            let mut new = Schedule { last_run: schedule.last_run, ..terms.to_schedule(manager, bot, id, db.now())? };
            // An edit that leaves the times alone must not lose a slot that is due and has yet to fire.
            if schedule.enabled
                && (Recurrence { next: schedule.recurrence.next, ..new.recurrence.clone() }) == schedule.recurrence
            {
                new.recurrence.next = schedule.recurrence.next;
            }
            check_run(&db, &new).await?;
            *schedule = new;
            db.save(&schedule).await.map(|()| schedule.into_inner().into())
        })
        .await
    }

    pub async fn delete(&self, manager: &Manager, bot: &str, id: ScheduleId) -> Result<()> {
        let db = self.storage.tenant(manager);
        retry(|| async { db.delete(&require_schedule(&db, bot, id).await?).await }).await
    }

    pub async fn list(&self, manager: &Manager, bot: &str, request: &PageRequest) -> Result<Page<ScheduleView>> {
        let db = self.storage.tenant(manager);
        require_bot(&db, bot).await?;
        Ok(db.page_of::<Schedule>(&[SCHEDULES.of(bot)], "createdAt", request).await?.map(Into::into))
    }
}

impl ScheduleTerms {
    fn to_schedule(&self, manager: &Manager, bot: &str, id: ScheduleId, now: Timestamp) -> Result<Schedule> {
        Ok(Schedule {
            id,
            bot: bot.to_owned(),
            name: self.name.clone(),
            enabled: self.enabled.unwrap_or(true),
            recurrence: Recurrence::new(&self.cron, self.timezone.as_deref().unwrap_or(manager.zone_name()), now)?,
            overlap: self.overlap.unwrap_or_default(),
            run: self.run.clone().unwrap_or_default(),
            last_run: None,
        })
    }
}

/// Its bot exists, and its parameters fit their form. One that is being turned off need not fit.
async fn check_run(db: &Db, schedule: &Schedule) -> Result<()> {
    let bot = require_bot(db, &schedule.bot).await?;
    if schedule.enabled { check_params(db, &bot, &schedule.run, Origin::Schedule(schedule.id.0)).await } else { Ok(()) }
}

async fn require_schedule(db: &Db, bot: &str, id: ScheduleId) -> Result<Stored<Schedule>> {
    let schedule = db.get::<Schedule>(&id).await?.filter(|schedule| schedule.bot == bot);
    schedule.ok_or_else(|| Error::not_found("schedule_not_found", "Agendamento não encontrado."))
}

fn repeatable(run: &Option<NewRun>, _: &()) -> garde::Result {
    valid::ensure(run.as_ref().is_none_or(|run| run.deduplication_key.is_none()), "não aceita deduplicationKey")
}
