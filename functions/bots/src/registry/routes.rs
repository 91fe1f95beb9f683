use std::sync::Arc;

use esteira_core::rights::{Admin, Manager};
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::service::{BotChange, BotView, BotWithSecret, NewBot};
use crate::{Bots, Group};

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new()
        .routes(routes!(list_bots, create_bot))
        .routes(routes!(get_bot, change_bot))
        .routes(routes!(rotate_bot_secret))
}

/// List the tenant's bots.
#[utoipa::path(get, path = "/api/a/bots", params(PageRequest), responses((status = 200, body = Page<BotView>)))]
async fn list_bots(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<BotView>> {
    Ok(Json(bots.registry.list(&manager, &page).await?))
}

/// Create a bot and its secret.
#[utoipa::path(post, path = "/api/a/bots", request_body = NewBot, responses((status = 201, body = BotWithSecret)))]
async fn create_bot(bots: Group, Auth(admin): Auth<Admin>, Body(new): Body<NewBot>) -> Created<BotWithSecret> {
    created(bots.registry.create(&admin, new).await?)
}

/// Show one bot.
#[utoipa::path(get, path = "/api/a/bots/{key}", responses((status = 200, body = BotView)))]
async fn get_bot(bots: Group, Auth(manager): Auth<Manager>, Path(key): Path<String>) -> ApiResult<BotView> {
    Ok(Json(bots.registry.get(&manager, &key).await?))
}

/// Rename, disable or enable a bot, or change its silence timeout.
#[utoipa::path(patch, path = "/api/a/bots/{key}", request_body = BotChange, responses((status = 200, body = BotView)))]
async fn change_bot(
    bots: Group,
    Auth(admin): Auth<Admin>,
    Path(key): Path<String>,
    Body(change): Body<BotChange>,
) -> ApiResult<BotView> {
    Ok(Json(bots.registry.change(&admin, &key, change).await?))
}

/// Replace a bot's secret. The old one stops working within 30 s.
#[utoipa::path(post, path = "/api/a/bots/{key}/secret", responses((status = 200, body = BotWithSecret)))]
async fn rotate_bot_secret(bots: Group, Auth(admin): Auth<Admin>, Path(key): Path<String>) -> ApiResult<BotWithSecret> {
    Ok(Json(bots.registry.rotate(&admin, &key).await?))
}
