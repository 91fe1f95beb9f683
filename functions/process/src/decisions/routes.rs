use std::sync::Arc;

use esteira_core::rights::{Member, Modeler, SuperAdmin};
use esteira_http::uploads::{Upload, UploadForm, UploadRef};
use esteira_http::{
    ApiError, ApiResult, Auth, Body, Created, Download, Json, MB, NoContent, OpenApiRouter, Path, created, routes,
};

use super::records::{Template, TemplateSummary};
use super::views::{
    DecisionChange, DecisionDeployment, DecisionDetails, DecisionView, Evaluate, Evaluation, NewTemplate,
    TemplateChange,
};
use crate::{Group, Process};

const LARGEST: usize = 4 * MB;

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_decisions, deploy_decisions))
        .routes(routes!(get_decision, change_decision, delete_decision))
        .routes(routes!(evaluate_decision))
        .routes(routes!(export_decision))
        .routes(routes!(list_decision_versions))
        .routes(routes!(export_decision_version))
        .routes(routes!(list_offered_decision_templates))
        .routes(routes!(copy_decision_template))
        .routes(routes!(list_decision_templates, add_decision_template))
        .routes(routes!(get_decision_template, change_decision_template, delete_decision_template))
}

/// List the tenant's decisions.
#[utoipa::path(get, path = "/api/a/decisions", responses((status = 200, body = Vec<DecisionView>)))]
async fn list_decisions(process: Group, Auth(modeler): Auth<Modeler>) -> ApiResult<Vec<DecisionView>> {
    Ok(Json(process.decisions.list(&modeler).await?))
}

/// Deploy a DMN file. Each of its decisions gets a new version, which is used at once.
#[utoipa::path(
    post, path = "/api/a/decisions",
    request_body(content((UploadForm = "multipart/form-data"), (UploadRef = "application/json"))),
    responses((status = 201, body = DecisionDeployment)),
)]
async fn deploy_decisions(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    file: Upload<LARGEST>,
) -> Created<DecisionDeployment> {
    created(process.decisions.deploy(&modeler, file.0).await?)
}

/// Show a decision, with its table.
#[utoipa::path(get, path = "/api/a/decisions/{key}", responses((status = 200, body = DecisionDetails)))]
async fn get_decision(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> ApiResult<DecisionDetails> {
    Ok(Json(process.decisions.get(&modeler, &key).await?))
}

/// Make a new version, from a list of rules or from XML.
#[utoipa::path(
    put, path = "/api/a/decisions/{key}", request_body = DecisionChange,
    responses((status = 200, body = DecisionDeployment)),
)]
async fn change_decision(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
    Body(change): Body<DecisionChange, LARGEST>,
) -> ApiResult<DecisionDeployment> {
    Ok(Json(process.decisions.change(&modeler, &key, change).await?))
}

/// Remove a decision. Its versions can still be read.
#[utoipa::path(delete, path = "/api/a/decisions/{key}", responses((status = 204)))]
async fn delete_decision(process: Group, Auth(modeler): Auth<Modeler>, Path(key): Path<String>) -> NoContent {
    process.decisions.delete(&modeler, &key).await?;
    Ok(axum::response::NoContent)
}

/// Evaluate a decision. That changes nothing.
#[utoipa::path(
    post, path = "/api/a/decisions/{key}/evaluate", request_body = Evaluate,
    responses((status = 200, body = Evaluation)),
)]
async fn evaluate_decision(
    process: Group,
    Auth(member): Auth<Member>,
    Path(key): Path<String>,
    Body(request): Body<Evaluate, MB>,
) -> ApiResult<Evaluation> {
    Ok(Json(process.decisions.evaluate(&member, &key, request).await?))
}

/// Download the file of the current version.
#[utoipa::path(
    get, path = "/api/a/decisions/{key}/xml",
    responses((status = 200, body = String, content_type = "application/xml")),
)]
async fn export_decision(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> Result<Download, ApiError> {
    Ok(xml(process.decisions.file(&modeler, &key, None).await?))
}

/// List a decision's versions, newest first.
#[utoipa::path(get, path = "/api/a/decisions/{key}/versions", responses((status = 200, body = Vec<DecisionView>)))]
async fn list_decision_versions(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> ApiResult<Vec<DecisionView>> {
    Ok(Json(process.decisions.versions(&modeler, &key).await?))
}

/// Download the file of one version.
#[utoipa::path(
    get, path = "/api/a/decisions/{key}/versions/{version}/xml",
    responses((status = 200, body = String, content_type = "application/xml")),
)]
async fn export_decision_version(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path((key, version)): Path<(String, u32)>,
) -> Result<Download, ApiError> {
    Ok(xml(process.decisions.file(&modeler, &key, Some(version)).await?))
}

fn xml(file: bytes::Bytes) -> Download {
    Download { content_type: "application/xml", bytes: file.into() }
}

/// List the templates that the tenant can copy.
#[utoipa::path(get, path = "/api/a/decision-templates", responses((status = 200, body = Vec<TemplateSummary>)))]
async fn list_offered_decision_templates(
    process: Group,
    Auth(modeler): Auth<Modeler>,
) -> ApiResult<Vec<TemplateSummary>> {
    Ok(Json(process.decisions.offered_templates(&modeler).await?))
}

/// Deploy a copy of a template. 409 if the tenant already has one of its decisions.
#[utoipa::path(post, path = "/api/a/decisions/from-template/{key}", responses((status = 201, body = DecisionDeployment)))]
async fn copy_decision_template(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> Created<DecisionDeployment> {
    created(process.decisions.copy_template(&modeler, &key).await?)
}

/// List the decision templates.
#[utoipa::path(get, path = "/api/admin/dmn-templates", responses((status = 200, body = Vec<TemplateSummary>)))]
async fn list_decision_templates(process: Group, Auth(admin): Auth<SuperAdmin>) -> ApiResult<Vec<TemplateSummary>> {
    Ok(Json(process.decisions.templates(&admin).await?))
}

/// Offer a DMN file to every tenant.
#[utoipa::path(post, path = "/api/admin/dmn-templates", request_body = NewTemplate, responses((status = 201, body = Template)))]
async fn add_decision_template(
    process: Group,
    Auth(admin): Auth<SuperAdmin>,
    Body(new): Body<NewTemplate, LARGEST>,
) -> Created<Template> {
    created(process.decisions.add_template(&admin, new).await?)
}

/// Show a template, with its XML.
#[utoipa::path(get, path = "/api/admin/dmn-templates/{key}", responses((status = 200, body = Template)))]
async fn get_decision_template(
    process: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(key): Path<String>,
) -> ApiResult<Template> {
    Ok(Json(process.decisions.template(&admin, &key).await?))
}

/// Change a template. Tenants' copies stay as they are.
#[utoipa::path(
    put, path = "/api/admin/dmn-templates/{key}", request_body = TemplateChange,
    responses((status = 200, body = Template)),
)]
async fn change_decision_template(
    process: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(key): Path<String>,
    Body(change): Body<TemplateChange, LARGEST>,
) -> ApiResult<Template> {
    Ok(Json(process.decisions.change_template(&admin, &key, change).await?))
}

/// Remove a template. Tenants keep their copies.
#[utoipa::path(delete, path = "/api/admin/dmn-templates/{key}", responses((status = 204)))]
async fn delete_decision_template(process: Group, Auth(admin): Auth<SuperAdmin>, Path(key): Path<String>) -> NoContent {
    process.decisions.delete_template(&admin, &key).await?;
    Ok(axum::response::NoContent)
}
