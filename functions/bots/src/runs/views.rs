use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Origin, Progress, Run, RunError, RunId, RunStatus};
use crate::items::ItemTotals;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunView {
    id: RunId,
    bot: String,
    task: Option<String>,
    priority: i32,
    status: RunStatus,
    error: Option<RunError>,
    progress: Option<Progress>,
    /// The process instance whose step queued it.
    #[schema(value_type = Option<String>, format = Uuid)]
    process_instance_id: Option<esteira_core::Uuid>,
    /// The `instance_id` of the agent that took it.
    agent_instance_id: Option<String>,
    created_at: Timestamp,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    /// From being claimed to ending, by the server's clock.
    duration_ms: Option<i64>,
    #[serde(flatten)]
    totals: ItemTotals,
}

impl From<Run> for RunView {
    fn from(run: Run) -> Self {
        Self {
            id: run.id,
            bot: run.bot,
            task: run.task,
            priority: run.priority,
            status: run.status,
            error: run.error,
            progress: run.progress,
            process_instance_id: if let Origin::Step(instance) = run.origin { Some(instance) } else { None },
            agent_instance_id: run.claim.and_then(|claim| claim.instance_id),
            created_at: run.created,
            started_at: run.started,
            finished_at: run.ended,
            duration_ms: run
                .started
                .zip(run.ended)
                .map(|(from, to)| (to.as_millisecond() - from.as_millisecond()).max(0)),
            totals: run.items.totals(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct RunDetail {
    #[serde(flatten)]
    pub run: RunView,
    #[schema(value_type = Object)]
    pub params: Map<String, Value>,
}
