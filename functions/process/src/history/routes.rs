use std::sync::Arc;

use esteira_core::TenantId;
use esteira_core::rights::SignedIn;
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest, Window};
use serde::Deserialize;
use utoipa::IntoParams;

use super::service::{ActivityView, DecisionStepView};
use crate::instances::{InstanceDetail, InstanceFilter, InstanceRef, InstanceView, Viewer};
use crate::{Group, Process};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Whose {
    /// For a super admin who has selected no tenant, and required of them.
    tenant_id: Option<TenantId>,
}

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_ended_instances))
        .routes(routes!(get_ended_instance))
        .routes(routes!(list_activities))
        .routes(routes!(list_decision_steps))
}

/// List ended instances. Below a manager, those that the caller started or worked on.
#[utoipa::path(
    get, path = "/api/a/history/instances", params(Whose, InstanceFilter, PageRequest),
    responses((status = 200, body = Page<InstanceView>)),
)]
async fn list_ended_instances(
    process: Group,
    Auth(caller): Auth<SignedIn>,
    Query(whose): Query<Whose>,
    Query(filter): Query<InstanceFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<InstanceView>> {
    Ok(Json(process.history.list(&Viewer::of_history(&caller, whose.tenant_id)?, &filter, &page).await?))
}

/// Show an instance with its variables.
#[utoipa::path(get, path = "/api/a/history/instances/{id}", params(Whose), responses((status = 200, body = InstanceDetail)))]
async fn get_ended_instance(
    process: Group,
    Auth(caller): Auth<SignedIn>,
    Path(id): Path<InstanceRef>,
    Query(whose): Query<Whose>,
) -> ApiResult<InstanceDetail> {
    Ok(Json(process.history.get(&Viewer::of_history(&caller, whose.tenant_id)?, id).await?))
}

/// List what an instance has done so far, in the order in which it began: all of it, unless a page is asked for.
#[utoipa::path(
    get, path = "/api/a/history/instances/{id}/activities", params(Whose, Window),
    responses((status = 200, body = Vec<ActivityView>)),
)]
async fn list_activities(
    process: Group,
    Auth(caller): Auth<SignedIn>,
    Path(id): Path<InstanceRef>,
    Query(whose): Query<Whose>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<ActivityView>> {
    Ok(Json(window.if_asked(process.history.activities(&Viewer::of_history(&caller, whose.tenant_id)?, id).await?)))
}

/// List what an instance's decision steps gave and which rules fired, oldest first: all, unless a page is asked for.
#[utoipa::path(
    get, path = "/api/a/history/instances/{id}/decisions", params(Whose, Window),
    responses((status = 200, body = Vec<DecisionStepView>)),
)]
async fn list_decision_steps(
    process: Group,
    Auth(caller): Auth<SignedIn>,
    Path(id): Path<InstanceRef>,
    Query(whose): Query<Whose>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<DecisionStepView>> {
    Ok(Json(window.if_asked(process.history.decisions(&Viewer::of_history(&caller, whose.tenant_id)?, id).await?)))
}
