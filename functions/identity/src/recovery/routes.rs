use std::sync::Arc;

use axum::http::StatusCode;
use esteira_http::{ApiError, Body, Client, NoContent, OpenApiRouter, routes};

use super::service::{Forgotten, PasswordReset};
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(forgot_password)).routes(routes!(reset_password))
}

/// Ask for a link to choose a new password. The answer is the same whether or not the address is registered.
#[utoipa::path(post, path = "/api/auth/password/forgot", security(()), request_body = Forgotten, responses((status = 202)))]
async fn forgot_password(
    identity: Group,
    client: Client,
    Body(forgotten): Body<Forgotten>,
) -> Result<StatusCode, ApiError> {
    identity.recovery.forgot(forgotten, &client).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Set a password with the token of a mailed link. Every session of the account ends.
#[utoipa::path(post, path = "/api/auth/password/reset", security(()), request_body = PasswordReset, responses((status = 204)))]
async fn reset_password(identity: Group, Body(reset): Body<PasswordReset>) -> NoContent {
    identity.recovery.reset(reset).await?;
    Ok(axum::response::NoContent)
}
