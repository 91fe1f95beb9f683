use esteira_core::KeyPart;
use esteira_schedule::Recurrence;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Derived, Index, Record};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::runs::{NewRun, RunId};

/// Of a bot.
pub const SCHEDULES: Index<ScheduleId> = Index::counted("schedules");

esteira_core::id!(ScheduleId);

/// What a slot does while the schedule's previous run has not ended.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Overlap {
    /// It makes no run, and a `schedule.missed` event.
    #[default]
    Skip,
    /// It queues its run anyway.
    Queue,
}

#[derive(Serialize, Deserialize)]
pub struct Schedule {
    pub id: ScheduleId,
    pub bot: String,
    pub name: Option<String>,
    pub enabled: bool,
    pub recurrence: Recurrence,
    pub overlap: Overlap,
    pub run: NewRun,
    pub last_run: Option<RunId>,
}

impl Schedule {
    pub fn next_slot(&self) -> Option<jiff::Timestamp> {
        self.recurrence.next.filter(|_| self.enabled)
    }
}

impl Record for Schedule {
    const KIND: &'static str = "schedule";
    type Id = ScheduleId;

    fn id(&self) -> ScheduleId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([SCHEDULES.of(&self.bot)], self.id, &self.id);
        if let Some(slot) = self.next_slot() {
            rows.work(slot, &FireSchedule { schedule: self.id });
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FireSchedule {
    pub schedule: ScheduleId,
}

impl Work for FireSchedule {
    const KIND: &'static str = "fire-schedule";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.schedule
    }
}
