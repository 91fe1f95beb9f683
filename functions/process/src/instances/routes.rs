use std::sync::Arc;

use axum::http::HeaderMap;
use esteira_core::rights::{Manager, Member};
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::{InstanceDetail, InstanceFilter, InstanceRef, InstanceView, Start, idempotency_key};
use crate::variables::BODY_LIMIT;
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new().routes(routes!(list_instances, start_instance)).routes(routes!(get_instance, cancel_instance))
}

/// Start an instance and run it up to its first wait.
#[utoipa::path(
    post, path = "/api/a/instances", request_body = Start,
    params(("Idempotency-Key" = Option<String>, Header, description = "For 7 days, a repeat answers the same instance.")),
    responses((status = 201, body = InstanceDetail)),
)]
async fn start_instance(
    process: Group,
    Auth(member): Auth<Member>,
    headers: HeaderMap,
    Body(start): Body<Start, BODY_LIMIT>,
) -> Created<InstanceDetail> {
    created(process.instances.start(&member, start, idempotency_key(&headers)).await?)
}

/// List running instances. Below a manager, those that the caller started or worked on.
#[utoipa::path(
    get, path = "/api/a/instances", params(InstanceFilter, PageRequest),
    responses((status = 200, body = Page<InstanceView>)),
)]
async fn list_instances(
    process: Group,
    Auth(member): Auth<Member>,
    Query(filter): Query<InstanceFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<InstanceView>> {
    Ok(Json(process.instances.list(&member, &filter, &page).await?))
}

/// Show an instance, running or ended, with its variables.
#[utoipa::path(get, path = "/api/a/instances/{id}", responses((status = 200, body = InstanceDetail)))]
async fn get_instance(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<InstanceRef>,
) -> ApiResult<InstanceDetail> {
    Ok(Json(process.instances.get(&member, id).await?))
}

/// Cancel an instance, and the bot runs that it waits for.
#[utoipa::path(delete, path = "/api/a/instances/{id}", responses((status = 204)))]
async fn cancel_instance(process: Group, Auth(manager): Auth<Manager>, Path(id): Path<InstanceRef>) -> NoContent {
    process.instances.cancel(&manager, id).await?;
    Ok(axum::response::NoContent)
}
