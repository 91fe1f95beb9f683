use std::sync::Arc;

use axum::response::{IntoResponse, Redirect, Response};
use esteira_core::rights::{Member, Person};
use esteira_http::uploads::{DocumentForm, DocumentRef};
use esteira_http::{ApiError, ApiResult, Auth, Created, Json, NoContent, OpenApiRouter, Path, Query, created, routes};
use esteira_store::Window;

use super::AttachmentId;
use super::content::{Content, SentFile};
use super::views::AttachmentView;
use crate::instances::{InstanceRef, TokenRef};
use crate::{Group, Process};

type Listed = ApiResult<Vec<AttachmentView>>;

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_loose_attachments, send_attachment))
        .routes(routes!(get_attachment, delete_attachment))
        .routes(routes!(download_attachment))
        .routes(routes!(list_instance_attachments, attach_to_instance))
        .routes(routes!(list_task_attachments, attach_to_task))
}

/// Send a file, for a start or a task to name in `attachmentIds`.
#[utoipa::path(
    post, path = "/api/a/attachments",
    request_body(content((DocumentForm = "multipart/form-data"), (DocumentRef = "application/json"))),
    responses((status = 201, body = AttachmentView)),
)]
async fn send_attachment(process: Group, Auth(member): Auth<Member>, file: SentFile) -> Created<AttachmentView> {
    created(process.attachments.send(&member, file).await?)
}

/// List the caller's files that are attached to nothing, oldest first.
#[utoipa::path(get, path = "/api/a/attachments", params(Window), responses((status = 200, body = Vec<AttachmentView>)))]
async fn list_loose_attachments(process: Group, Auth(member): Auth<Member>, Query(window): Query<Window>) -> Listed {
    Ok(Json(process.attachments.loose(&member, &window).await?))
}

/// Show what is known of an attachment.
#[utoipa::path(get, path = "/api/a/attachments/{id}", responses((status = 200, body = AttachmentView)))]
async fn get_attachment(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<AttachmentId>,
) -> ApiResult<AttachmentView> {
    Ok(Json(process.attachments.get(&member, id).await?))
}

/// Delete an attachment and its file.
#[utoipa::path(delete, path = "/api/a/attachments/{id}", responses((status = 204)))]
async fn delete_attachment(process: Group, Auth(member): Auth<Member>, Path(id): Path<AttachmentId>) -> NoContent {
    process.attachments.delete(&member, id).await?;
    Ok(axum::response::NoContent)
}

/// Download an attachment.
#[utoipa::path(
    get, path = "/api/a/attachments/{id}/content",
    responses(
        (status = 200, body = String, content_type = "application/octet-stream"),
        (status = 303, description = "A file above 4 MB is at this URL, which takes no credential."),
    ),
)]
async fn download_attachment(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<AttachmentId>,
) -> Result<Response, ApiError> {
    Ok(match process.attachments.content(&member, id).await? {
        Content::Here(file) => file.into_response(),
        Content::At(url) => Redirect::to(&url).into_response(),
    })
}

/// Attach a file to a running instance.
#[utoipa::path(
    post, path = "/api/a/instances/{id}/attachments",
    request_body(content((DocumentForm = "multipart/form-data"), (DocumentRef = "application/json"))),
    responses((status = 201, body = AttachmentView)),
)]
async fn attach_to_instance(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<InstanceRef>,
    file: SentFile,
) -> Created<AttachmentView> {
    created(process.attachments.send_to_instance(&member, id, file).await?)
}

/// List the attachments of an instance, with those of its callers and of what it has called, oldest first.
#[utoipa::path(
    get, path = "/api/a/instances/{id}/attachments", params(Window),
    responses((status = 200, body = Vec<AttachmentView>)),
)]
async fn list_instance_attachments(
    process: Group,
    Auth(member): Auth<Member>,
    Path(id): Path<InstanceRef>,
    Query(window): Query<Window>,
) -> Listed {
    Ok(Json(process.attachments.of_instance(&member, id, &window).await?))
}

/// Attach a file to an open task, and so to its instance.
#[utoipa::path(
    post, path = "/api/a/tasks/{id}/attachments",
    request_body(content((DocumentForm = "multipart/form-data"), (DocumentRef = "application/json"))),
    responses((status = 201, body = AttachmentView)),
)]
async fn attach_to_task(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    file: SentFile,
) -> Created<AttachmentView> {
    created(process.attachments.send_to_task(&person, id, file).await?)
}

/// List the attachments of a task's instance, oldest first.
#[utoipa::path(
    get, path = "/api/a/tasks/{id}/attachments", params(Window),
    responses((status = 200, body = Vec<AttachmentView>)),
)]
async fn list_task_attachments(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Query(window): Query<Window>,
) -> Listed {
    Ok(Json(process.attachments.of_task(&person, id, &window).await?))
}
