use std::sync::Arc;

use esteira_core::rights::{Member, Modeler};
use esteira_http::{ApiResult, Auth, Body, Json, NoContent, OpenApiRouter, Path, routes};

use super::Mapping;
use super::service::{ConnectorView, MappingTarget};
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_connectors))
        .routes(routes!(list_connector_mappings))
        .routes(routes!(put_connector_mapping, delete_connector_mapping))
}

/// List what a service task can do.
#[utoipa::path(get, path = "/api/a/connectors", responses((status = 200, body = Vec<ConnectorView>)))]
async fn list_connectors(process: Group, Auth(member): Auth<Member>) -> ApiResult<Vec<ConnectorView>> {
    Ok(Json(process.connectors.list(&member)))
}

/// List the Java delegates and topics that the tenant has given to bots.
#[utoipa::path(get, path = "/api/a/connectors/mappings", responses((status = 200, body = Vec<Mapping>)))]
async fn list_connector_mappings(process: Group, Auth(modeler): Auth<Modeler>) -> ApiResult<Vec<Mapping>> {
    Ok(Json(process.connectors.mappings(&modeler).await?))
}

/// Have a bot do the work of a Java class, a delegate expression's bean or a topic.
#[utoipa::path(
    put, path = "/api/a/connectors/mappings/{name}", request_body = MappingTarget,
    responses((status = 200, body = Mapping)),
)]
async fn put_connector_mapping(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(name): Path<String>,
    Body(target): Body<MappingTarget>,
) -> ApiResult<Mapping> {
    Ok(Json(process.connectors.map(&modeler, &name, target).await?))
}

/// Remove a mapping. A step that still needs it becomes a failed job.
#[utoipa::path(delete, path = "/api/a/connectors/mappings/{name}", responses((status = 204)))]
async fn delete_connector_mapping(process: Group, Auth(modeler): Auth<Modeler>, Path(name): Path<String>) -> NoContent {
    process.connectors.unmap(&modeler, &name).await?;
    Ok(axum::response::NoContent)
}
