use std::sync::Arc;

use esteira_core::rights::{Account, SuperAdmin};
use esteira_http::{ApiResult, Auth, Body, Client, Json, OpenApiRouter, routes};

use super::views::{Login, Refresh, SessionTokens, TenantChoice};
use crate::tenants::TenantView;
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(login))
        .routes(routes!(refresh))
        .routes(routes!(select_tenant))
        .routes(routes!(select_platform))
        .routes(routes!(my_tenants))
}

/// Sign in. The tokens name no tenant until one is selected.
#[utoipa::path(
    post, path = "/api/auth/login", security(()), request_body = Login,
    responses((status = 200, body = SessionTokens)),
)]
async fn login(identity: Group, client: Client, Body(login): Body<Login>) -> ApiResult<SessionTokens> {
    Ok(Json(identity.sessions.login(login, &client).await?))
}

/// Trade a refresh token for a new pair, in the same tenant.
#[utoipa::path(
    post, path = "/api/auth/refresh", security(()), request_body = Refresh,
    responses((status = 200, body = SessionTokens)),
)]
async fn refresh(identity: Group, Body(refresh): Body<Refresh>) -> ApiResult<SessionTokens> {
    Ok(Json(identity.sessions.refresh(refresh).await?))
}

/// Get tokens for one tenant.
#[utoipa::path(
    post, path = "/api/auth/select-tenant", request_body = TenantChoice,
    responses((status = 200, body = SessionTokens)),
)]
async fn select_tenant(
    identity: Group,
    Auth(caller): Auth<Account>,
    Body(choice): Body<TenantChoice>,
) -> ApiResult<SessionTokens> {
    Ok(Json(identity.sessions.select_tenant(&caller, choice).await?))
}

/// Get tokens for no tenant again.
#[utoipa::path(post, path = "/api/auth/select-platform", responses((status = 200, body = SessionTokens)))]
async fn select_platform(identity: Group, Auth(admin): Auth<SuperAdmin>) -> ApiResult<SessionTokens> {
    Ok(Json(identity.sessions.select_platform(&admin).await?))
}

/// The tenants that the caller is a member of.
#[utoipa::path(get, path = "/api/auth/me/tenants", responses((status = 200, body = Vec<TenantView>)))]
async fn my_tenants(identity: Group, Auth(caller): Auth<Account>) -> ApiResult<Vec<TenantView>> {
    Ok(Json(identity.sessions.my_tenants(&caller).await?))
}
