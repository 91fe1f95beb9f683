use std::collections::{BTreeMap, BTreeSet};

use esteira_core::{Error, UserId, Uuid};
use esteira_engine::State;
use esteira_engine::{BotRequest, Status, TokenId};
use esteira_store::{Derived, Index, List, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::InstanceId;
use crate::definitions::ModelKind;
use crate::{jobs, tasks};

const INSTANCES: Index<InstanceRow> = Index::counted("instances");
/// The longest failure message that a failed job keeps, in characters.
const LONGEST_MESSAGE: usize = 2_000;

/// Which of the two lists an instance is in.
#[derive(Clone, Copy)]
pub enum Stage {
    Running,
    Ended,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub id: InstanceId,
    pub kind: ModelKind,
    pub definition_key: String,
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub business_key: Option<String>,
    /// The tenant's time zone when it started.
    pub zone: String,
    pub started: Timestamp,
    pub started_by: UserId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Timestamp>,
    /// Others who have claimed or completed one of its tasks.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub participants: BTreeSet<UserId>,
    pub history_length: u32,
    pub state: State,
    /// By the wait of each active bot step.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bot_steps: BTreeMap<TokenId, BotStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs_to_cancel: Vec<Uuid>,
    /// The time and name of the work that queues and cancels the runs that did not fit the last commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settling: Option<(Timestamp, Uuid)>,
    /// Waits that were over but could not be left. They stay until someone retries them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failed_jobs: BTreeMap<TokenId, FailedJob>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotStep {
    Unqueued(BotRequest),
    Queued(Uuid),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FailedJob {
    pub code: String,
    pub message: String,
    pub at: Timestamp,
}

/// What a list shows of an instance, so that reading a page loads no variables.
#[derive(Serialize, Deserialize)]
pub struct InstanceRow(
    pub InstanceId,
    pub ModelKind,
    /// The definition's key and version.
    pub (String, u32),
    /// The business key.
    pub Option<String>,
    pub Status,
    /// When it started and ended.
    pub (Timestamp, Option<Timestamp>),
);

impl Instance {
    pub fn row(&self) -> InstanceRow {
        let (definition, times) = ((self.definition_key.clone(), self.version), (self.started, self.ended));
        InstanceRow(self.id, self.kind, definition, self.business_key.clone(), self.state.status(), times)
    }

    pub fn involve(&mut self, user: UserId) {
        if user != self.started_by {
            self.participants.insert(user);
        }
    }

    pub fn run_of(&self, wait: TokenId) -> Option<Uuid> {
        if let Some(BotStep::Queued(run)) = self.bot_steps.get(&wait) { Some(*run) } else { None }
    }

    pub fn unqueued_bot_steps(&self) -> impl Iterator<Item = TokenId> {
        let waits = self.bot_steps.keys().copied();
        waits.filter(|wait| self.run_of(*wait).is_none() && !self.failed_jobs.contains_key(wait))
    }

    pub fn fail_job(&mut self, wait: TokenId, error: &Error, at: Timestamp) {
        let message = error.message.chars().take(LONGEST_MESSAGE).collect();
        self.failed_jobs.insert(wait, FailedJob { code: error.code.to_owned(), message, at });
    }
}

/// The instances of one stage and kind: the whole tenant's, or those that one user took part in.
pub fn list_of(stage: Stage, kind: ModelKind, user: Option<UserId>) -> List<InstanceRow> {
    let stage = match stage {
        Stage::Running => "running",
        Stage::Ended => "ended",
    };
    match user {
        Some(user) => INSTANCES.of((stage, kind.name(), user)),
        None => INSTANCES.of((stage, kind.name())),
    }
}

impl Record for Instance {
    const KIND: &'static str = "instance";
    type Id = InstanceId;

    fn id(&self) -> InstanceId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        let stage = if self.ended.is_some() { Stage::Ended } else { Stage::Running };
        let readers = [None, Some(self.started_by)].into_iter().chain(self.participants.iter().copied().map(Some));
        rows.list(readers.map(|user| list_of(stage, self.kind, user)), self.id, &self.row());
        tasks::derive(self, rows);
        jobs::derive(self, rows);
    }
}

/// Remembers an `Idempotency-Key`, so that a start that is sent again makes no second instance.
#[derive(Serialize, Deserialize)]
pub struct StartReceipt {
    pub caller: UserId,
    pub key: String,
    pub request_digest: String,
    pub instance: InstanceId,
    pub expires: Timestamp,
}

impl Record for StartReceipt {
    const KIND: &'static str = "start-receipt";
    type Id = (UserId, String);

    fn id(&self) -> Self::Id {
        (self.caller, self.key.clone())
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}
