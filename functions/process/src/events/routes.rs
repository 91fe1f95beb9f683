use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use esteira_core::rights::Manager;
use esteira_http::{ApiError, ApiResult, Auth, Body, Json, OpenApiRouter, routes};

use super::messages::{Delivered, NewMessage};
use super::signals::NewSignal;
use crate::instances::idempotency_key;
use crate::variables::BODY_LIMIT;
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new().routes(routes!(send_message)).routes(routes!(send_signal))
}

/// Resume the one instance that waits for a message, or start one by it.
#[utoipa::path(
    post, path = "/api/a/messages", request_body = NewMessage,
    params(("Idempotency-Key" = Option<String>, Header, description = "For 7 days, a repeat answers the same instance.")),
    responses((status = 200, body = Delivered)),
)]
async fn send_message(
    process: Group,
    Auth(manager): Auth<Manager>,
    headers: HeaderMap,
    Body(message): Body<NewMessage, BODY_LIMIT>,
) -> ApiResult<Delivered> {
    Ok(Json(process.events.send_message(&manager, message, idempotency_key(&headers)).await?))
}

/// Send a signal to every instance that listens for it, and to every process that it starts.
#[utoipa::path(post, path = "/api/a/signals", request_body = NewSignal, responses((status = 202)))]
async fn send_signal(
    process: Group,
    Auth(manager): Auth<Manager>,
    Body(signal): Body<NewSignal, BODY_LIMIT>,
) -> Result<StatusCode, ApiError> {
    process.events.send_signal(&manager, signal).await?;
    Ok(StatusCode::ACCEPTED)
}
