use std::sync::Arc;

use esteira_core::rights::{Member, Modeler};
use esteira_forms::{FieldTypeView, field_types};
use esteira_http::{ApiResult, Auth, Body, Created, Json, MB, NoContent, OpenApiRouter, Path, created, routes};

use super::records::FormId;
use super::views::{FormChange, FormView, ListedFormVersion, NewForm, Publication};
use super::{FormVersionDetail, FormVersionId};
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_field_types))
        .routes(routes!(list_forms, create_form))
        .routes(routes!(get_form, save_form, delete_form))
        .routes(routes!(publish_form))
        .routes(routes!(list_form_versions))
        .routes(routes!(get_form_version))
        .routes(routes!(get_form_version_by_id))
}

/// List the types that a field may have.
#[utoipa::path(get, path = "/api/a/forms/field-types", responses((status = 200, body = Vec<FieldTypeView>)))]
async fn list_field_types(_: Auth<Member>) -> Json<Vec<FieldTypeView>> {
    Json(field_types())
}

/// List a process's forms.
#[utoipa::path(get, path = "/api/a/definitions/{key}/forms", responses((status = 200, body = Vec<FormView>)))]
async fn list_forms(process: Group, Auth(member): Auth<Member>, Path(key): Path<String>) -> ApiResult<Vec<FormView>> {
    Ok(Json(process.forms.list(&member, &key).await?))
}

/// Create a form. That does not publish it.
#[utoipa::path(
    post, path = "/api/a/definitions/{key}/forms", request_body = NewForm,
    responses((status = 201, body = FormView)),
)]
async fn create_form(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
    Body(new): Body<NewForm, MB>,
) -> Created<FormView> {
    created(process.forms.create(&modeler, key, new).await?)
}

/// Show a form with its latest schema.
#[utoipa::path(get, path = "/api/a/definitions/{key}/forms/{formKey}", responses((status = 200, body = FormView)))]
async fn get_form(process: Group, Auth(member): Auth<Member>, Path(id): Path<FormId>) -> ApiResult<FormView> {
    Ok(Json(process.forms.get(&member, &id).await?))
}

/// Save a new version of a form. That does not publish it.
#[utoipa::path(
    put, path = "/api/a/definitions/{key}/forms/{formKey}", request_body = FormChange,
    responses((status = 200, body = FormView)),
)]
async fn save_form(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(id): Path<FormId>,
    Body(change): Body<FormChange, MB>,
) -> ApiResult<FormView> {
    Ok(Json(process.forms.save(&modeler, &id, change).await?))
}

/// Delete a form. Open tasks keep the version that they have.
#[utoipa::path(delete, path = "/api/a/definitions/{key}/forms/{formKey}", responses((status = 204)))]
async fn delete_form(process: Group, Auth(modeler): Auth<Modeler>, Path(id): Path<FormId>) -> NoContent {
    process.forms.delete(&modeler, &id).await?;
    Ok(axum::response::NoContent)
}

/// Make this version the one that new tasks get.
#[utoipa::path(
    post, path = "/api/a/definitions/{key}/forms/{formKey}/publish", request_body = Publication,
    responses((status = 200, body = FormView)),
)]
async fn publish_form(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(id): Path<FormId>,
    Body(chosen): Body<Publication>,
) -> ApiResult<FormView> {
    Ok(Json(process.forms.publish(&modeler, &id, chosen).await?))
}

/// List a form's versions, newest first.
#[utoipa::path(
    get, path = "/api/a/definitions/{key}/forms/{formKey}/versions",
    responses((status = 200, body = Vec<ListedFormVersion>)),
)]
async fn list_form_versions(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<FormId>,
) -> ApiResult<Vec<ListedFormVersion>> {
    Ok(Json(process.forms.versions(&member, &id).await?))
}

/// Show a version of a form, by its number.
#[utoipa::path(
    get, path = "/api/a/definitions/{key}/forms/{formKey}/versions/{num}",
    responses((status = 200, body = FormVersionDetail)),
)]
async fn get_form_version(
    process: Group,
    Auth(member): Auth<Member>,
    Path((key, form, number)): Path<(String, String, u32)>,
) -> ApiResult<FormVersionDetail> {
    Ok(Json(process.forms.version_numbered(&member, &(key, form), number).await?))
}

/// Show a version of a form, by the `formVersionId` of a task.
#[utoipa::path(
    get, path = "/api/a/definitions/{key}/forms/{formKey}/versions/by-id/{versionId}",
    responses((status = 200, body = FormVersionDetail)),
)]
async fn get_form_version_by_id(
    process: Group,
    Auth(member): Auth<Member>,
    Path((key, form, id)): Path<(String, String, FormVersionId)>,
) -> ApiResult<FormVersionDetail> {
    Ok(Json(process.forms.version(&member, &(key, form), id).await?))
}
