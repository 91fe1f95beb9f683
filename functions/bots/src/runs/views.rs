use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use super::{Gate, Origin, Progress, Run, RunError, RunId, RunStatus};
use crate::items::ItemTotals;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunView {
    id: RunId,
    bot: String,
    task: Option<String>,
    /// Only when one run is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub params: Option<Map<String, Value>>,
    priority: i32,
    concurrency_key: Option<String>,
    deduplication_key: Option<String>,
    /// The only agent that may claim it.
    instance_id: Option<String>,
    /// When it fails, unless it has been claimed.
    expires_at: Option<Timestamp>,
    retries_left: u32,
    status: RunStatus,
    /// `hobots` when a person queued it; else `process`, `schedule` or `agent`.
    source: &'static str,
    /// It is pending, but another run holds its concurrency key.
    awaiting_key: bool,
    /// Its agent reported success after it had failed or been cancelled, so the work was done.
    succeeded_late: bool,
    /// The run that this one repeats, and the one that repeats it.
    retry_of: Option<RunId>,
    retried_as: Option<RunId>,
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
            priority: run.priority(),
            bot: run.bot,
            task: run.request.task,
            params: None,
            concurrency_key: run.request.concurrency_key,
            deduplication_key: run.request.deduplication_key,
            instance_id: run.request.instance_id,
            expires_at: run.expires,
            retries_left: run.request.max_retries.unwrap_or(0).saturating_sub(run.retries),
            status: run.status,
            source: run.origin.source(),
            awaiting_key: run.gate == Gate::AwaitingKey,
            succeeded_late: run.claim.as_ref().is_some_and(|claim| claim.succeeded_late),
            retry_of: run.retry_of,
            retried_as: run.retried_as,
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RunFilter {
    #[param(inline)]
    pub status: Option<RunStatus>,
    pub task: Option<String>,
}
