use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiError, ApiResult, Auth, Body, Download, Json, MB, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};

use super::Item;
use super::export::Export;
use super::service::{Batch, Receipt};
use crate::agents::{Agent, Family};
use crate::runs::RunId;
use crate::{Bots, Group};

/// A body that is refused still reaches the use case, which notes that on the run.
type Sent<const LIMIT: usize> = Result<Body<Batch, LIMIT>, ApiError>;

pub fn agent_routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(add_task_run_items)).routes(routes!(add_run_items))
}

pub fn app_routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(list_run_items)).routes(routes!(export_run_items))
}

/// Record what a run delivered, up to 10,000 items in all.
#[utoipa::path(post, path = "/v1/tasks/runs/{id}/items", request_body = Batch, responses((status = 200, body = Receipt)))]
async fn add_task_run_items(bots: Group, agent: Agent, Path(id): Path<RunId>, batch: Sent<MB>) -> ApiResult<Receipt> {
    Ok(Json(bots.items.receive(&agent, Family::Tasks, id, batch.map(|body| body.0).map_err(|error| error.0)).await?))
}

/// Record what a run delivered, up to 100,000 items in all (SDK 4).
#[utoipa::path(post, path = "/v1/runs/{id}/items", request_body = Batch, responses((status = 200, body = Receipt)))]
async fn add_run_items(
    bots: Group,
    agent: Agent,
    Path(id): Path<RunId>,
    batch: Sent<{ 4 * MB }>,
) -> ApiResult<Receipt> {
    Ok(Json(bots.items.receive(&agent, Family::Runs, id, batch.map(|body| body.0).map_err(|error| error.0)).await?))
}

/// A run's items, in the order in which their ids first arrived. It takes `page` and `size` only.
#[utoipa::path(get, path = "/api/a/bot-runs/{id}/items", params(PageRequest), responses((status = 200, body = Page<Item>)))]
async fn list_run_items(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<RunId>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<Item>> {
    Ok(Json(bots.items.list(&manager, id, &page).await?))
}

/// Download a run's items as CSV.
#[utoipa::path(
    get, path = "/api/a/bot-runs/{id}/items/export", params(Export),
    responses((status = 200, body = String, content_type = "text/csv")),
)]
async fn export_run_items(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<RunId>,
    Query(export): Query<Export>,
) -> Result<Download, ApiError> {
    Ok(Download { content_type: "text/csv", bytes: bots.items.export(&manager, id, &export).await? })
}
