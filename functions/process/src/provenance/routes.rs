use std::sync::Arc;

use esteira_core::rights::{Member, Person};
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Path, Query, routes};

use super::service::{ProvenanceFilter, ProvenanceView};
use crate::instances::{InstanceRef, TokenRef};
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new().routes(routes!(get_instance_provenance)).routes(routes!(get_task_provenance))
}

/// Say who or what last set each variable of an instance, running or ended.
#[utoipa::path(
    get, path = "/api/a/instances/{id}/provenance", params(ProvenanceFilter),
    responses((status = 200, body = Vec<ProvenanceView>)),
)]
async fn get_instance_provenance(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<InstanceRef>,
    Query(filter): Query<ProvenanceFilter>,
) -> ApiResult<Vec<ProvenanceView>> {
    Ok(Json(process.provenance.of_instance(&member, id, &filter).await?))
}

/// Say who or what last set each variable of an open task's instance.
#[utoipa::path(
    get, path = "/api/a/tasks/{id}/provenance", params(ProvenanceFilter),
    responses((status = 200, body = Vec<ProvenanceView>)),
)]
async fn get_task_provenance(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Query(filter): Query<ProvenanceFilter>,
) -> ApiResult<Vec<ProvenanceView>> {
    Ok(Json(process.provenance.of_task(&person, id, &filter).await?))
}
