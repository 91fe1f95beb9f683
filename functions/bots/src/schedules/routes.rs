use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::records::ScheduleId;
use super::service::{ScheduleTerms, ScheduleView};
use crate::{Bots, Group};

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new()
        .routes(routes!(list_schedules, create_schedule))
        .routes(routes!(replace_schedule, delete_schedule))
}

/// List a bot's schedules.
#[utoipa::path(get, path = "/api/a/bots/{key}/schedules", params(PageRequest), responses((status = 200, body = Page<ScheduleView>)))]
async fn list_schedules(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<ScheduleView>> {
    Ok(Json(bots.schedules.list(&manager, &key, &page).await?))
}

/// Queue a run at each slot of a cron expression.
#[utoipa::path(post, path = "/api/a/bots/{key}/schedules", request_body = ScheduleTerms, responses((status = 201, body = ScheduleView)))]
async fn create_schedule(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Body(terms): Body<ScheduleTerms>,
) -> Created<ScheduleView> {
    created(bots.schedules.create(&manager, &key, terms).await?)
}

/// Replace all of a schedule's terms.
#[utoipa::path(
    put, path = "/api/a/bots/{key}/schedules/{id}", request_body = ScheduleTerms,
    responses((status = 200, body = ScheduleView)),
)]
async fn replace_schedule(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path((key, id)): Path<(String, ScheduleId)>,
    Body(terms): Body<ScheduleTerms>,
) -> ApiResult<ScheduleView> {
    Ok(Json(bots.schedules.replace(&manager, &key, id, terms).await?))
}

/// Delete a schedule. The runs that it has queued stay.
#[utoipa::path(delete, path = "/api/a/bots/{key}/schedules/{id}", responses((status = 204)))]
async fn delete_schedule(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path((key, id)): Path<(String, ScheduleId)>,
) -> NoContent {
    bots.schedules.delete(&manager, &key, id).await?;
    Ok(axum::response::NoContent)
}
