use std::sync::Arc;

use esteira_http::{ApiResult, Body, Client, Json, OpenApiRouter, routes};
use serde::Serialize;
use utoipa::ToSchema;

use super::service::{SsoFinish, SsoStart};
use crate::sessions::SessionTokens;
use crate::{Group, Identity};

#[derive(Serialize, ToSchema)]
struct SsoStatus {
    enabled: bool,
}

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(sso_status)).routes(routes!(start_sso)).routes(routes!(finish_sso))
}

/// Tell whether single sign-on is set up.
#[utoipa::path(get, path = "/api/auth/sso", security(()), responses((status = 200, body = SsoStatus)))]
async fn sso_status(identity: Group) -> Json<SsoStatus> {
    Json(SsoStatus { enabled: identity.sso.provider.is_some() })
}

/// Begin a single sign-on.
#[utoipa::path(post, path = "/api/auth/sso/start", security(()), responses((status = 200, body = SsoStart)))]
async fn start_sso(identity: Group) -> ApiResult<SsoStart> {
    Ok(Json(identity.sso.start().await?))
}

/// Trade the provider's code for the tokens that a login gives.
#[utoipa::path(
    post, path = "/api/auth/sso/finish", security(()), request_body = SsoFinish,
    responses((status = 200, body = SessionTokens)),
)]
async fn finish_sso(identity: Group, client: Client, Body(finish): Body<SsoFinish>) -> ApiResult<SessionTokens> {
    Ok(Json(identity.sso.finish(finish, &client).await?))
}
