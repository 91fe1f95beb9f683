use std::time::Duration;

use esteira_core::{UserId, Uuid, later};
use esteira_store::{Derived, Index, Record};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::silence::CheckSilence;
use crate::items::ItemCounts;

/// Of a bot.
pub const RUNS: Index<RunId> = Index::counted("runs");
/// A bot's pending runs, most urgent first.
pub const QUEUE: Index<Queued> = Index::uncounted("run-queue");
/// The same for one task of a bot, so that a backlog of other tasks costs its agents nothing.
pub const TASK_QUEUE: Index<Queued> = Index::uncounted("task-queue");

esteira_core::id!(RunId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Pending,
    Claimed,
    Running,
    Succeeded,
    Failed,
    Canceled,
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Canceled)
    }

    pub fn is_with_an_agent(self) -> bool {
        matches!(self, Self::Claimed | Self::Running)
    }
}

/// Who asked for a run.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Person(UserId),
    /// A step of this process instance, which waits for the run to end.
    Step(Uuid),
    /// An agent opened it for itself.
    Agent,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub bot: String,
    pub task: Option<String>,
    pub priority: i32,
    pub origin: Origin,
    pub status: RunStatus,
    pub created: Timestamp,
    pub claim: Option<Claim>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub error: Option<RunError>,
    pub progress: Option<Progress>,
    pub log_lines: u32,
    pub items: ItemCounts,
}

/// An agent's hold on a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub instance_id: Option<String>,
    /// The agent sends an item again to correct it, so the highest `seq` of an id wins.
    pub revises_items: bool,
    pub silence_timeout_seconds: u32,
    pub last_heard: Timestamp,
    /// When silence is next looked for. It lags behind `last_heard`, so that a report need not move a work row.
    pub silence_check: Timestamp,
}

impl Claim {
    pub fn silent_at(&self, counting_from: Timestamp) -> Timestamp {
        later(counting_from, Duration::from_secs(self.silence_timeout_seconds.into()))
    }
}

#[derive(Clone, Serialize, Deserialize, Validate, ToSchema)]
pub struct RunError {
    #[serde(rename = "type")]
    #[garde(length(chars, max = 1_000))]
    pub kind: Option<String>,
    #[garde(length(chars, max = 10_100))]
    pub message: String,
    #[garde(length(chars, max = 20_100))]
    pub stack: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub current: u64,
    pub total: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Queued {
    pub id: RunId,
    pub task: Option<String>,
}

impl Run {
    pub fn new(id: RunId, bot: &str, origin: Origin, now: Timestamp) -> Self {
        Self {
            id,
            bot: bot.to_owned(),
            task: None,
            priority: 0,
            origin,
            status: RunStatus::Pending,
            created: now,
            claim: None,
            started: None,
            ended: None,
            error: None,
            progress: None,
            log_lines: 0,
            items: ItemCounts::default(),
        }
    }

    pub fn heard_at(&mut self, now: Timestamp) {
        if let Some(claim) = &mut self.claim {
            claim.last_heard = now;
        }
    }
}

impl Record for Run {
    const KIND: &'static str = "run";
    type Id = RunId;

    fn id(&self) -> RunId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([RUNS.of(&self.bot)], self.id, &self.id);
        if self.status == RunStatus::Pending {
            let of_task = self.task.as_ref().map(|task| TASK_QUEUE.of((&self.bot, task)));
            let place = (i32::MAX.abs_diff(self.priority), self.id);
            let queued = Queued { id: self.id, task: self.task.clone() };
            rows.list([QUEUE.of(&self.bot)].into_iter().chain(of_task), place, &queued);
        }
        if let Some(claim) = self.claim.as_ref().filter(|_| self.status.is_with_an_agent()) {
            rows.work(claim.silence_check, &CheckSilence { run: self.id });
        }
    }
}

/// Kept apart from the run, which is rewritten on every report. There is none when the parameters are empty.
#[derive(Serialize, Deserialize)]
pub struct RunParams {
    pub run: RunId,
    pub params: Map<String, Value>,
}

impl Record for RunParams {
    const KIND: &'static str = "run-params";
    type Id = RunId;

    fn id(&self) -> RunId {
        self.run
    }
}
