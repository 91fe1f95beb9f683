use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Json, NoContent, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};

use super::records::{MonitorEntry, MonitorId};
use super::views::MonitorView;
use crate::named::NameFilter;
use crate::{Group, Telemetry};

pub fn routes() -> OpenApiRouter<Arc<Telemetry>> {
    OpenApiRouter::new()
        .routes(routes!(list_monitors))
        .routes(routes!(get_monitor, delete_monitor))
        .routes(routes!(list_check_ins))
}

/// List monitors, newest first.
#[utoipa::path(
    get, path = "/api/a/monitors", params(NameFilter, PageRequest), responses((status = 200, body = Page<MonitorView>)),
)]
async fn list_monitors(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Query(filter): Query<NameFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<MonitorView>> {
    Ok(Json(telemetry.monitors.list(&manager, filter, &page).await?))
}

/// Read a monitor.
#[utoipa::path(get, path = "/api/a/monitors/{id}", responses((status = 200, body = MonitorView)))]
async fn get_monitor(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<MonitorId>,
) -> ApiResult<MonitorView> {
    Ok(Json(telemetry.monitors.get(&manager, id).await?))
}

/// Stop watching a job and forget its history. A later check-in makes the monitor anew.
#[utoipa::path(delete, path = "/api/a/monitors/{id}", responses((status = 204)))]
async fn delete_monitor(telemetry: Group, Auth(manager): Auth<Manager>, Path(id): Path<MonitorId>) -> NoContent {
    telemetry.monitors.delete(&manager, id).await?;
    Ok(axum::response::NoContent)
}

/// A monitor's last 100 check-ins and misses, newest first.
#[utoipa::path(get, path = "/api/a/monitors/{id}/check-ins", responses((status = 200, body = Vec<MonitorEntry>)))]
async fn list_check_ins(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<MonitorId>,
) -> ApiResult<Vec<MonitorEntry>> {
    Ok(Json(telemetry.monitors.check_ins(&manager, id).await?))
}
