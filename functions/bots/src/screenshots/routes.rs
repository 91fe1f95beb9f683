use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Body, Json, KB, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};

use super::records::{Confirmation, NewScreenshot};
use super::service::{ScreenshotTicket, ScreenshotView};
use crate::agents::{Agent, Done, in_both_families};
use crate::runs::RunId;
use crate::{Bots, Group};

const BODY_LIMIT: usize = 8 * KB;

pub fn agent_routes() -> OpenApiRouter<Arc<Bots>> {
    in_both_families(|| OpenApiRouter::new().routes(routes!(register_screenshot)).routes(routes!(confirm_screenshot)))
}

pub fn app_routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(list_screenshots))
}

/// Register a screenshot, and get the URL to send it to.
#[utoipa::path(post, path = "/{id}/attachments", request_body = NewScreenshot, responses((status = 200, body = ScreenshotTicket)))]
async fn register_screenshot(
    bots: Group,
    agent: Agent,
    Path(run): Path<RunId>,
    Body(new): Body<NewScreenshot, BODY_LIMIT>,
) -> ApiResult<ScreenshotTicket> {
    Ok(Json(bots.screenshots.register(&agent, run, new).await?))
}

/// Say how a screenshot's upload went.
#[utoipa::path(patch, path = "/{id}/attachments/{attachmentId}", request_body = Confirmation, responses((status = 200, body = Done)))]
async fn confirm_screenshot(
    bots: Group,
    agent: Agent,
    Path((run, id)): Path<(RunId, String)>,
    Body(confirmation): Body<Confirmation, BODY_LIMIT>,
) -> ApiResult<Done> {
    bots.screenshots.confirm(&agent, run, &id, confirmation).await?;
    Ok(Json(Done { ok: true }))
}

/// A run's screenshots, oldest first. It takes `page` and `size` only.
#[utoipa::path(
    get, path = "/api/a/bot-runs/{id}/attachments", params(PageRequest),
    responses((status = 200, body = Page<ScreenshotView>)),
)]
async fn list_screenshots(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(run): Path<RunId>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<ScreenshotView>> {
    Ok(Json(bots.screenshots.list(&manager, run, &page).await?))
}
