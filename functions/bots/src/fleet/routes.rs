use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};
use serde::Deserialize;
use utoipa::IntoParams;

use super::machine::MachineSample;
use super::service::{BotInstanceView, BotTaskView};
use crate::{Bots, Group};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Lookback {
    /// 24 by default; more than 168 gives 168.
    hours: Option<u32>,
}

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new()
        .routes(routes!(list_bot_instances))
        .routes(routes!(list_bot_tasks))
        .routes(routes!(get_machine_series))
}

/// List the instances of a bot that were seen in the last 30 days, and which are online.
#[utoipa::path(
    get, path = "/api/a/bots/{key}/instances", params(PageRequest),
    responses((status = 200, body = Page<BotInstanceView>)),
)]
async fn list_bot_instances(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<BotInstanceView>> {
    Ok(Json(bots.fleet.instances(&manager, &key, &page).await?))
}

/// List the tasks that a bot's instances declare.
#[utoipa::path(get, path = "/api/a/bots/{key}/tasks", responses((status = 200, body = Vec<BotTaskView>)))]
async fn list_bot_tasks(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
) -> ApiResult<Vec<BotTaskView>> {
    Ok(Json(bots.fleet.tasks(&manager, &key).await?))
}

/// An instance's CPU, memory and disk over time, oldest first.
#[utoipa::path(
    get, path = "/api/a/bots/{key}/instances/{instanceId}/machine",
    params(Lookback),
    responses((status = 200, body = Vec<MachineSample>)),
)]
async fn get_machine_series(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<(String, String)>,
    Query(lookback): Query<Lookback>,
) -> ApiResult<Vec<MachineSample>> {
    Ok(Json(bots.fleet.machine(&manager, id, lookback.hours).await?))
}
