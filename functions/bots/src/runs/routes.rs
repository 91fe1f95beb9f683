use std::sync::Arc;

use axum::http::StatusCode;
use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Body, Created, Json, MB, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::views::{RunFilter, RunView};
use super::{LogLine, NewRun, RunId};
use crate::{Bots, Group};

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new()
        .routes(routes!(list_runs, queue_run))
        .routes(routes!(get_run))
        .routes(routes!(list_run_logs))
        .routes(routes!(cancel_run))
        .routes(routes!(run_again))
}

/// List a bot's runs.
#[utoipa::path(get, path = "/api/a/bots/{key}/runs", params(RunFilter, PageRequest), responses((status = 200, body = Page<RunView>)))]
async fn list_runs(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Query(filter): Query<RunFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<RunView>> {
    Ok(Json(bots.runs.list(&manager, &key, &filter, &page).await?))
}

/// Queue a run for one of the bot's agents to claim.
#[utoipa::path(
    post, path = "/api/a/bots/{key}/runs", request_body = NewRun,
    responses((status = 201, body = RunView), (status = 200, body = RunView, description = "The earlier run of this deduplication key")),
)]
async fn queue_run(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Body(new): Body<NewRun, { 2 * MB }>,
) -> Created<RunView> {
    let (run, is_new) = bots.runs.queue(&manager, &key, new).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(run)))
}

/// Show one run with its parameters.
#[utoipa::path(get, path = "/api/a/bot-runs/{id}", responses((status = 200, body = RunView)))]
async fn get_run(bots: Group, Auth(manager): Auth<Manager>, Path(id): Path<RunId>) -> ApiResult<RunView> {
    Ok(Json(bots.runs.get(&manager, id).await?))
}

/// A run's log, oldest line first. It takes `page` and `size` only.
#[utoipa::path(
    get, path = "/api/a/bot-runs/{id}/logs", params(PageRequest),
    responses((status = 200, body = Page<LogLine>)),
)]
async fn list_run_logs(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<RunId>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<LogLine>> {
    Ok(Json(bots.runs.logs(&manager, id, &page).await?))
}

/// Cancel a run. A process step that waits for it fails.
#[utoipa::path(post, path = "/api/a/bot-runs/{id}/cancel", responses((status = 200, body = RunView)))]
async fn cancel_run(bots: Group, Auth(manager): Auth<Manager>, Path(id): Path<RunId>) -> ApiResult<RunView> {
    Ok(Json(bots.runs.cancel(&manager, id).await?))
}

/// Queue the work of an ended run again, as a new run.
#[utoipa::path(post, path = "/api/a/bot-runs/{id}/retry", responses((status = 201, body = RunView)))]
async fn run_again(bots: Group, Auth(manager): Auth<Manager>, Path(id): Path<RunId>) -> Created<RunView> {
    created(bots.runs.run_again(&manager, id).await?)
}
