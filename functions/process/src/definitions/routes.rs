use std::sync::Arc;

use esteira_core::rights::{Member, Modeler};
use esteira_http::uploads::{Upload, UploadForm, UploadRef};
use esteira_http::{ApiError, ApiResult, Auth, Body, Download, Json, MB, OpenApiRouter, Path, routes};

use super::config::{ConfigChange, ProcessConfig};
use super::views::{DefinitionView, Deployment, Validation, VersionView};
use crate::{Group, Process};

type ModelFile = Upload<{ 4 * MB }>;

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(deploy))
        .routes(routes!(validate))
        .routes(routes!(list_definitions))
        .routes(routes!(get_definition))
        .routes(routes!(configure))
        .routes(routes!(list_versions))
        .routes(routes!(publish))
        .routes(routes!(export_version))
}

/// Deploy a BPMN or CMMN file as a new version. That does not publish it.
#[utoipa::path(
    post, path = "/api/a/definitions/deploy",
    request_body(content((UploadForm = "multipart/form-data"), (UploadRef = "application/json"))),
    responses((status = 200, body = Deployment)),
)]
async fn deploy(process: Group, Auth(modeler): Auth<Modeler>, file: ModelFile) -> ApiResult<Deployment> {
    Ok(Json(process.definitions.deploy(&modeler, file.0).await?))
}

/// Say what a deploy of this file would find, without deploying it.
#[utoipa::path(
    post, path = "/api/a/definitions/validate",
    request_body(content((UploadForm = "multipart/form-data"), (UploadRef = "application/json"))),
    responses((status = 200, body = Validation)),
)]
async fn validate(process: Group, Auth(modeler): Auth<Modeler>, file: ModelFile) -> ApiResult<Validation> {
    Ok(Json(process.definitions.validate(&modeler, file.0).await?))
}

/// List the tenant's definitions.
#[utoipa::path(get, path = "/api/a/definitions", responses((status = 200, body = Vec<DefinitionView>)))]
async fn list_definitions(process: Group, Auth(member): Auth<Member>) -> ApiResult<Vec<DefinitionView>> {
    Ok(Json(process.definitions.list(&member).await?))
}

/// Show one definition.
#[utoipa::path(get, path = "/api/a/definitions/{key}", responses((status = 200, body = DefinitionView)))]
async fn get_definition(
    process: Group,
    Auth(member): Auth<Member>,
    Path(key): Path<String>,
) -> ApiResult<DefinitionView> {
    Ok(Json(process.definitions.get(&member, &key).await?))
}

/// Change a process's description, attachment policy or form checks.
#[utoipa::path(
    put, path = "/api/a/definitions/{key}/config", request_body = ConfigChange,
    responses((status = 200, body = ProcessConfig)),
)]
async fn configure(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
    Body(change): Body<ConfigChange>,
) -> ApiResult<ProcessConfig> {
    Ok(Json(process.definitions.configure(&modeler, &key, change).await?))
}

/// List a definition's versions, newest first.
#[utoipa::path(get, path = "/api/a/definitions/{key}/versions", responses((status = 200, body = Vec<VersionView>)))]
async fn list_versions(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> ApiResult<Vec<VersionView>> {
    Ok(Json(process.definitions.versions(&modeler, &key).await?))
}

/// Make this version the one that new instances run.
#[utoipa::path(
    post, path = "/api/a/definitions/{key}/versions/{definitionId}/publish",
    responses((status = 200, body = VersionView)),
)]
async fn publish(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path((key, id)): Path<(String, String)>,
) -> ApiResult<VersionView> {
    Ok(Json(process.definitions.publish(&modeler, &key, &id).await?))
}

/// Download the file that a version was deployed from.
#[utoipa::path(
    get, path = "/api/a/definitions/{key}/versions/{definitionId}/xml",
    responses((status = 200, body = String, content_type = "application/xml")),
)]
async fn export_version(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path((key, id)): Path<(String, String)>,
) -> Result<Download, ApiError> {
    Ok(Download { content_type: "application/xml", bytes: process.definitions.file(&modeler, &key, &id).await? })
}
