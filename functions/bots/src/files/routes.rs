use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, created, routes};

use super::service::{Download, FileId, FileTicket, NewFile};
use crate::agents::Agent;
use crate::runs::RunId;
use crate::{Bots, Group};

pub fn agent_routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(download_file)).routes(routes!(consume_file))
}

pub fn app_routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(register_file))
}

/// Get a URL to send a file to. Within 30 days, pass `file` as a parameter of one of the bot's runs.
#[utoipa::path(post, path = "/api/a/bots/{key}/files", request_body = NewFile, responses((status = 201, body = FileTicket)))]
async fn register_file(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Body(new): Body<NewFile>,
) -> Created<FileTicket> {
    created(bots.files.register(&manager, &key, new).await?)
}

/// Get a URL from which to fetch a file parameter.
#[utoipa::path(post, path = "/v1/runs/{id}/files/{fileId}/download", responses((status = 200, body = Download)))]
async fn download_file(bots: Group, agent: Agent, Path((run, id)): Path<(RunId, FileId)>) -> ApiResult<Download> {
    Ok(Json(bots.files.download(&agent, run, id).await?))
}

/// Say that a file parameter has arrived, which deletes it.
#[utoipa::path(delete, path = "/v1/runs/{id}/files/{fileId}", responses((status = 204)))]
async fn consume_file(bots: Group, agent: Agent, Path((run, id)): Path<(RunId, FileId)>) -> NoContent {
    bots.files.consume(&agent, run, id).await?;
    Ok(axum::response::NoContent)
}
