use std::sync::Arc;

use esteira_http::{ApiResult, Body, Created, Json, MB, OpenApiRouter, Path, created, openapi, routes};

use super::protocol::{Assignment, Done, Health, OwnRun, Poll, Polled, Report};
use super::{Agent, Family};
use crate::runs::RunId;
use crate::{Bots, Group};

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new()
        .routes(routes!(health))
        .routes(routes!(poll_tasks))
        .routes(routes!(poll_runs))
        .routes(routes!(open_task_run))
        .routes(routes!(open_run))
        .routes(routes!(report_task_run))
        .routes(routes!(report_run))
}

/// Serve routes that are the same in both families, below each one's `…/runs`.
pub fn in_both_families(routes: fn() -> OpenApiRouter<Arc<Bots>>) -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().nest("/v1/runs", routes()).nest("/v1/tasks/runs", openapi::suffixed("_of_task", routes()))
}

/// Answers once the server is ready.
#[utoipa::path(get, path = "/v1/health", security(()), responses((status = 200, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { ok: true, service: "hobots-api" })
}

/// Claim queued runs.
#[utoipa::path(post, path = "/v1/tasks/poll", request_body = Poll, responses((status = 200, body = Polled)))]
async fn poll_tasks(bots: Group, agent: Agent, Body(poll): Body<Poll>) -> ApiResult<Polled> {
    Ok(Json(Polled { runs: bots.agents.poll(&agent, Family::Tasks, poll).await? }))
}

/// Claim queued runs (SDK 4).
#[utoipa::path(post, path = "/v1/runs/poll", request_body = Poll, responses((status = 200, body = Polled)))]
async fn poll_runs(bots: Group, agent: Agent, Body(poll): Body<Poll>) -> ApiResult<Polled> {
    Ok(Json(Polled { runs: bots.agents.poll(&agent, Family::Runs, poll).await? }))
}

/// Open a run of the agent's own, already running.
#[utoipa::path(post, path = "/v1/tasks/runs", request_body = OwnRun, responses((status = 201, body = Assignment)))]
async fn open_task_run(bots: Group, agent: Agent, Body(own): Body<OwnRun>) -> Created<Assignment> {
    created(bots.agents.open(&agent, Family::Tasks, own).await?)
}

/// Open a run of the agent's own, already running (SDK 4).
#[utoipa::path(post, path = "/v1/runs", request_body = OwnRun, responses((status = 201, body = Assignment)))]
async fn open_run(bots: Group, agent: Agent, Body(own): Body<OwnRun>) -> Created<Assignment> {
    created(bots.agents.open(&agent, Family::Runs, own).await?)
}

/// Report on a run, or end it.
#[utoipa::path(patch, path = "/v1/tasks/runs/{id}", request_body = Report, responses((status = 200, body = Done)))]
async fn report_task_run(
    bots: Group,
    agent: Agent,
    Path(id): Path<RunId>,
    Body(report): Body<Report, MB>,
) -> ApiResult<Done> {
    bots.agents.report(&agent, id, report).await?;
    Ok(Json(Done { ok: true }))
}

/// Report on a run, or end it (SDK 4).
#[utoipa::path(patch, path = "/v1/runs/{id}", request_body = Report, responses((status = 200, body = Done)))]
async fn report_run(
    bots: Group,
    agent: Agent,
    Path(id): Path<RunId>,
    Body(report): Body<Report, { 4 * MB }>,
) -> ApiResult<Done> {
    bots.agents.report(&agent, id, report).await?;
    Ok(Json(Done { ok: true }))
}
