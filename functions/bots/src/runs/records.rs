use std::time::Duration;

use esteira_core::{KeyPart, Result, UserId, Uuid, later};
use esteira_store::{Db, Derived, Index, List, Record};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::NewRun;
use super::deadlines::CheckRun;
use crate::items::ItemCounts;

/// Of a bot and a status.
pub const RUNS: Index<Queued> = Index::counted("runs");
const QUEUES: Index<Queued> = Index::uncounted("run-queue");
/// Of a bot and a concurrency key: the runs that wait for it, outside the queue.
pub const AWAITING_KEY: Index<Queued> = Index::uncounted("runs-awaiting-key");

/// How long a run may hold its key for an instance that is not there to claim it.
pub const AIM_CHECK: Duration = Duration::from_secs(120);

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
    pub const ALL: [Self; 6] =
        [Self::Pending, Self::Claimed, Self::Running, Self::Succeeded, Self::Failed, Self::Canceled];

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
    /// Or an API key, under its own id.
    Person(UserId),
    /// A step of this process instance, which waits for the run to end.
    Step(Uuid),
    /// An agent opened it for itself.
    Agent,
    Schedule(Uuid),
}

impl Origin {
    pub fn source(self) -> &'static str {
        match self {
            Self::Person(_) => "hobots",
            Self::Step(_) => "process",
            Self::Agent => "agent",
            Self::Schedule(_) => "schedule",
        }
    }
}

/// What stands between a pending run and the queue.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Open,
    /// A retry, in its pause.
    Until(Timestamp),
    AwaitingKey,
    /// Open since then, and no other run of its concurrency key is. It stays so until its agent has stopped.
    HoldsKey(Timestamp),
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub bot: String,
    /// Without its `params`, which are in `RunParams`.
    pub request: NewRun,
    pub has_params: bool,
    pub origin: Origin,
    pub status: RunStatus,
    pub gate: Gate,
    /// How many automatic retries led to it.
    pub retries: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_of: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retried_as: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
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
    pub unaware_of_cancel: bool,
    /// It reported success after the run had been cancelled or given up on.
    pub succeeded_late: bool,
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
    pub priority: i32,
}

impl Run {
    pub fn new(id: RunId, bot: &str, origin: Origin, now: Timestamp) -> Self {
        Self {
            id,
            bot: bot.to_owned(),
            request: NewRun::default(),
            has_params: false,
            origin,
            status: RunStatus::Pending,
            gate: Gate::Open,
            retries: 0,
            retry_of: None,
            retried_as: None,
            expires: None,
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

    pub fn priority(&self) -> i32 {
        self.request.priority.unwrap_or(0)
    }

    pub fn is_claimable(&self, now: Timestamp) -> bool {
        self.is_queued() && self.expires.is_none_or(|expires| now < expires)
    }

    fn is_queued(&self) -> bool {
        self.status == RunStatus::Pending && matches!(self.gate, Gate::Open | Gate::HoldsKey(_))
    }

    /// When it has to be looked at, if nothing happens to it first.
    pub fn next_check(&self) -> Option<Timestamp> {
        if self.status != RunStatus::Pending {
            return self.claim.as_ref().filter(|_| self.has_agent_at_work()).map(|claim| claim.silence_check);
        }
        let of_gate = match self.gate {
            Gate::Until(ready) => Some(ready),
            Gate::HoldsKey(since) if self.request.instance_id.is_some() => Some(later(since, AIM_CHECK)),
            _ => None,
        };
        of_gate.into_iter().chain(self.expires).min()
    }

    /// An agent works on until it hears of a cancel.
    pub fn has_agent_at_work(&self) -> bool {
        self.status.is_with_an_agent() || self.claim.as_ref().is_some_and(|claim| claim.unaware_of_cancel)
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
        let NewRun { task, instance_id, concurrency_key, .. } = &self.request;
        let row = Queued { id: self.id, task: task.clone(), priority: self.priority() };
        let place = (i32::MAX.abs_diff(row.priority), self.id);
        rows.list([RUNS.of((&self.bot, self.status))], self.id, &row);
        if self.is_queued() {
            let queue = |task| queue_of(&self.bot, instance_id.as_deref(), task);
            rows.list([queue(None)].into_iter().chain(task.as_deref().map(|task| queue(Some(task)))), place, &row);
        } else if self.gate == Gate::AwaitingKey {
            rows.list(concurrency_key.iter().map(|key| AWAITING_KEY.of((&self.bot, key))), place, &row);
        }
        if let Some(due) = self.next_check() {
            rows.work(due, &CheckRun { run: self.id });
        }
    }
}

impl KeyPart for RunStatus {
    fn push_to(&self, key: &mut String) {
        let name = match self {
            Self::Pending => "pending",
            Self::Claimed => "claimed",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
        };
        name.push_to(key);
    }
}

/// The runs that any agent of a bot may claim, or those aimed at one instance, most urgent first.
/// Each task also has a queue of its own, so that a backlog of other tasks costs its agents nothing.
pub fn queue_of(bot: &str, aimed_at: Option<&str>, task: Option<&str>) -> List<Queued> {
    QUEUES.of((bot, aimed_at.unwrap_or_default(), task.unwrap_or_default()))
}

/// Kept apart from the run, which is rewritten on every report. There is none when the parameters are empty.
#[derive(Serialize, Deserialize)]
pub struct RunParams {
    pub run: RunId,
    pub params: Map<String, Value>,
}

impl RunParams {
    pub async fn of(db: &Db, run: RunId) -> Result<Map<String, Value>> {
        Ok(db.get::<Self>(&run).await?.map(|stored| stored.into_inner().params).unwrap_or_default())
    }
}

impl Record for RunParams {
    const KIND: &'static str = "run-params";
    type Id = RunId;

    fn id(&self) -> RunId {
        self.run
    }
}
