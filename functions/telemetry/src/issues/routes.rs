use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Body, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};

use super::records::IssueId;
use super::service::{IssueChange, IssueFilter};
use super::views::{IssueEventView, IssueHourView, IssueView};
use crate::hours::LastHours;
use crate::samples::Shown;
use crate::{Group, Telemetry};

pub fn routes() -> OpenApiRouter<Arc<Telemetry>> {
    OpenApiRouter::new()
        .routes(routes!(list_issues))
        .routes(routes!(get_issue, change_issue))
        .routes(routes!(list_issue_events))
        .routes(routes!(get_issue_series))
}

/// List issues, the most recently seen first.
#[utoipa::path(
    get, path = "/api/a/issues", params(IssueFilter, PageRequest), responses((status = 200, body = Page<IssueView>)),
)]
async fn list_issues(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Query(filter): Query<IssueFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<IssueView>> {
    Ok(Json(telemetry.issues.list(&manager, filter, &page).await?))
}

/// Read an issue.
#[utoipa::path(get, path = "/api/a/issues/{id}", responses((status = 200, body = IssueView)))]
async fn get_issue(telemetry: Group, Auth(manager): Auth<Manager>, Path(id): Path<IssueId>) -> ApiResult<IssueView> {
    Ok(Json(telemetry.issues.get(&manager, id).await?))
}

/// Resolve, ignore, reopen or assign an issue.
#[utoipa::path(
    patch, path = "/api/a/issues/{id}", request_body = IssueChange, responses((status = 200, body = IssueView)),
)]
async fn change_issue(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<IssueId>,
    Body(change): Body<IssueChange>,
) -> ApiResult<IssueView> {
    Ok(Json(telemetry.issues.change(&manager, id, change).await?))
}

/// Up to 20 recent events of an issue, with their stacks and breadcrumbs, newest first.
#[utoipa::path(get, path = "/api/a/issues/{id}/events", responses((status = 200, body = Vec<IssueEventView>)))]
async fn list_issue_events(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<IssueId>,
) -> ApiResult<Vec<Shown>> {
    Ok(Json(telemetry.issues.events(&manager, id).await?))
}

/// An issue's occurrences in each hour, oldest first.
#[utoipa::path(
    get, path = "/api/a/issues/{id}/series", params(LastHours), responses((status = 200, body = Vec<IssueHourView>)),
)]
async fn get_issue_series(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<IssueId>,
    Query(last): Query<LastHours>,
) -> ApiResult<Vec<IssueHourView>> {
    Ok(Json(telemetry.issues.series(&manager, id, last).await?))
}
