use std::sync::Arc;

use esteira_core::{KeyPart, Uuid};
use esteira_engine::WaitKind;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Derived, Index};
use serde::{Deserialize, Serialize};

use crate::instances::{FailedJob, Instance, InstanceId, TokenRef};

pub const FAILED_JOBS: Index<FailedJobRow> = Index::uncounted("failed-jobs");

#[derive(Serialize, Deserialize)]
pub struct FailedJobRow {
    pub id: TokenRef,
    pub process: String,
    pub business_key: Option<String>,
    pub activity: Arc<str>,
    pub run: Option<Uuid>,
    pub failure: FailedJob,
}

#[derive(Serialize, Deserialize)]
pub struct FireTimer {
    pub wait: TokenRef,
}

impl Work for FireTimer {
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

pub fn derive(instance: &Instance, rows: &mut Derived) {
    for wait in instance.state.waits() {
        let id = TokenRef(instance.id, wait.id);
        if let Some(failure) = instance.failed_jobs.get(&wait.id) {
            let row = FailedJobRow {
                id,
                process: instance.definition_key.clone(),
                business_key: instance.business_key.clone(),
                activity: wait.activity_id,
                run: instance.run_of(wait.id),
                failure: failure.clone(),
            };
            rows.list([FAILED_JOBS.of(())], (failure.at, id), &row);
        } else if let WaitKind::Timer { due } = wait.kind {
            rows.work(due, &FireTimer { wait: id });
        }
    }
    if let Some((due, round)) = instance.settling {
        rows.work(due, &SettleRuns { instance: instance.id, round });
    }
}
