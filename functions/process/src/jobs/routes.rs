use std::sync::Arc;

use esteira_core::rights::{Manager, Member};
use esteira_http::{ApiResult, Auth, Body, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::Window;

use super::views::{FailedJobView, WaitView};
use crate::instances::{InstanceRef, InstanceView, TokenRef};
use crate::variables::{BODY_LIMIT, SentVariables};
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_waits))
        .routes(routes!(trigger_wait))
        .routes(routes!(list_failed_jobs))
        .routes(routes!(retry_failed_job))
        .routes(routes!(dead_letter_job))
}

/// List what an instance waits for besides people.
#[utoipa::path(get, path = "/api/a/instances/{id}/waits", responses((status = 200, body = Vec<WaitView>)))]
async fn list_waits(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<InstanceRef>,
) -> ApiResult<Vec<WaitView>> {
    Ok(Json(process.jobs.waits(&member, id).await?))
}

/// Make one wait happen now. A timer fires; a bot step is left as if done, and its run is cancelled.
#[utoipa::path(
    post, path = "/api/a/instances/{id}/waits/{waitId}/trigger", request_body = SentVariables,
    responses((status = 200, body = InstanceView)),
)]
async fn trigger_wait(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path((id, wait)): Path<(InstanceRef, TokenRef)>,
    Body(sent): Body<SentVariables, BODY_LIMIT>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.jobs.trigger(&manager, id, wait, sent).await?))
}

/// List the tenant's failed jobs, newest first.
#[utoipa::path(get, path = "/api/a/instances/failed-jobs", params(Window), responses((status = 200, body = Vec<FailedJobView>)))]
async fn list_failed_jobs(
    process: Group,
    Auth(manager): Auth<Manager>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<FailedJobView>> {
    Ok(Json(process.jobs.failed(&manager, &window).await?))
}

/// Try a failed job again. A failed run is replaced by a new one; a run that succeeded is never repeated.
#[utoipa::path(
    post, path = "/api/a/instances/failed-jobs/{jobId}/retry",
    responses((status = 200, body = InstanceView)),
)]
async fn retry_failed_job(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TokenRef>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.jobs.retry(&manager, id).await?))
}

/// Stop a failed job's own retries. It stays listed, and can still be retried by hand.
#[utoipa::path(
    post, path = "/api/a/instances/failed-jobs/{jobId}/deadletter",
    responses((status = 200, body = InstanceView)),
)]
async fn dead_letter_job(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TokenRef>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.jobs.dead_letter(&manager, id).await?))
}
