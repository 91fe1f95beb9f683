use std::sync::Arc;

use esteira_core::{Error, KeyPart, Uuid};
use esteira_engine::{Retries, TokenId};
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Derived, Index};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::instances::{Instance, InstanceId, TokenRef};

pub const FAILED_JOBS: Index<FailedJobRow> = Index::uncounted("failed-jobs");

/// The longest failure message that a failed job keeps, in characters.
const LONGEST_MESSAGE: usize = 2_000;
const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct FailedJob {
    pub code: String,
    pub message: String,
    pub at: Timestamp,
    /// Without one it is a dead letter, which waits for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
pub struct FailedJobRow {
    pub id: TokenRef,
    /// The called instance that it is in, or the root.
    #[serde(default)]
    pub instance: TokenId,
    #[serde(default)]
    pub attempts: u32,
    pub process: String,
    pub business_key: Option<String>,
    pub activity: Arc<str>,
    pub run: Option<Uuid>,
    pub failure: FailedJob,
}

/// An instance has one such row at most, for the first of its timers and jobs to be due.
#[derive(Serialize, Deserialize)]
pub struct DoDue {
    pub wait: TokenRef,
}

impl Work for DoDue {
    const KIND: &'static str = "fire-timer";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.wait
    }
}

/// Queue and cancel the runs that did not fit an instance's last commit.
#[derive(Serialize, Deserialize)]
pub struct SettleRuns {
    pub instance: InstanceId,
    round: Uuid,
}

impl Work for SettleRuns {
    const KIND: &'static str = "settle-runs";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.round
    }
}

impl Instance {
    /// It is tried again if `retries` has an attempt left.
    pub fn fail_job(&mut self, wait: TokenId, error: &Error, at: Timestamp, retries: Option<Retries>) {
        let attempts = self.attempts.entry(wait).or_default();
        *attempts = attempts.saturating_add(1);
        let left = retries.filter(|retries| *attempts < retries.attempts);
        let retry_at = left.and_then(|retries| at.checked_add(retries.pause.max(SHORTEST_PAUSE)).ok());
        let message = error.message.chars().take(LONGEST_MESSAGE).collect();
        self.failed_jobs.insert(wait, FailedJob { code: error.code.to_owned(), message, at, retry_at });
    }

    /// When a worker has to act on each wait.
    fn agenda(&self) -> impl Iterator<Item = (Timestamp, TokenId)> {
        self.state.waits().filter(|_| !self.suspended).filter_map(|wait| {
            Some((self.failed_jobs.get(&wait.id).map_or(wait.due(), |failed| failed.retry_at)?, wait.id))
        })
    }

    /// The first to be due comes last.
    pub(super) fn due_by(&self, now: Timestamp) -> Vec<TokenId> {
        let mut due: Vec<_> = self.agenda().filter(|(due, _)| *due <= now).collect();
        due.sort_unstable();
        due.into_iter().rev().map(|(_, wait)| wait).collect()
    }
}

pub fn derive(instance: &Instance, rows: &mut Derived) {
    for (wait, failure) in instance.failed_jobs.iter().filter_map(|(id, it)| Some((instance.state.wait(*id)?, it))) {
        let row = FailedJobRow {
            id: TokenRef(instance.id, wait.id),
            instance: wait.instance,
            attempts: instance.attempts.get(&wait.id).copied().unwrap_or(1),
            process: instance.definition_key_of(wait.instance).to_owned(),
            business_key: instance.business_key_of(wait.instance).map(str::to_owned),
            activity: wait.activity_id.clone(),
            run: instance.run_of(wait.id),
            failure: failure.clone(),
        };
        rows.list([FAILED_JOBS.of(())], (failure.at, row.id), &row);
    }
    if let Some((due, wait)) = instance.agenda().min() {
        rows.work(due, &DoDue { wait: TokenRef(instance.id, wait) });
    }
    if let Some((due, round)) = instance.settling {
        rows.work(due, &SettleRuns { instance: instance.id, round });
    }
}
