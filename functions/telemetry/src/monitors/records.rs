use std::time::Duration;

use esteira_core::{KeyPart, later};
use esteira_schedule::Recurrence;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::named::Named;
use crate::pace::Pace;

pub const MONITORS: Index<Named> = Index::counted("monitors");
const HISTORY_KEPT: usize = 100;

esteira_core::id!(MonitorId);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MonitorStatus {
    InProgress,
    Ok,
    Error,
    /// No check-in came for a slot of the schedule.
    Missed,
    /// It began, and did not end within its longest run time.
    TimedOut,
}

#[derive(Serialize, Deserialize)]
pub struct Monitor {
    pub named: Named,
    pub created: Timestamp,
    pub status: MonitorStatus,
    pub last_check_in: Timestamp,
    /// Its next slot is the first that no check-in has answered.
    pub schedule: Option<Recurrence>,
    pub grace_seconds: u32,
    pub max_runtime_seconds: Option<u32>,
    /// When the `in_progress` that is still open arrived.
    pub running_since: Option<Timestamp>,
    /// When it is next looked at.
    pub check: Option<Timestamp>,
    /// Oldest first.
    pub history: Vec<MonitorEntry>,
    pub pace: Pace<60>,
}

/// A check-in, or the lack of one.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MonitorEntry {
    pub timestamp: Timestamp,
    pub status: MonitorStatus,
    pub duration_ms: Option<u64>,
}

impl Monitor {
    pub fn next_slot(&self) -> Option<Timestamp> {
        self.schedule.as_ref()?.next
    }

    pub fn grace(&self) -> Duration {
        Duration::from_secs(self.grace_seconds.into())
    }

    /// When the next slot counts as missed, if we have been listening from `since`.
    pub fn missed_at(&self, since: Timestamp) -> Option<Timestamp> {
        Some(later(self.next_slot()?.max(since), self.grace()))
    }

    /// The same for the open run.
    pub fn timed_out_at(&self, since: Timestamp) -> Option<Timestamp> {
        let limit = later(self.running_since?, Duration::from_secs(self.max_runtime_seconds?.into()));
        Some(if limit < since { later(since, self.grace()) } else { limit })
    }

    pub fn plan_check(&mut self, since: Timestamp) {
        self.check = self.missed_at(since).into_iter().chain(self.timed_out_at(since)).min();
    }

    pub fn note(&mut self, entry: MonitorEntry) {
        self.history.insert(self.history.partition_point(|earlier| earlier.timestamp <= entry.timestamp), entry);
        self.history.drain(..self.history.len().saturating_sub(HISTORY_KEPT));
    }
}

impl Record for Monitor {
    const KIND: &'static str = "monitor";
    type Id = MonitorId;

    fn id(&self) -> MonitorId {
        self.named.id.into()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([MONITORS.of(())], (self.created, self.named.id), &self.named);
        if let Some(check) = self.check {
            rows.work(check, &CheckMonitor { monitor: self.id() });
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct CheckMonitor {
    pub monitor: MonitorId,
}

impl Work for CheckMonitor {
    const KIND: &'static str = "check-monitor";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.monitor
    }
}
