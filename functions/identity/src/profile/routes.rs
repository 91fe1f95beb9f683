use std::sync::Arc;

use esteira_core::rights::Account;
use esteira_core::{Error, SessionId};
use esteira_http::{ApiResult, Auth, Body, Client, Json, NoContent, OpenApiRouter, Path, routes};

use super::views::{CurrentSession, PasswordChange, ProfileChange, SessionView};
use crate::sessions::SessionTokens;
use crate::users::UserView;
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(me, change_me))
        .routes(routes!(change_my_password))
        .routes(routes!(my_session))
        .routes(routes!(my_sessions, end_my_sessions))
        .routes(routes!(end_my_session))
        .routes(routes!(logout))
}

/// Who is signed in.
#[utoipa::path(get, path = "/api/auth/me", responses((status = 200, body = UserView)))]
async fn me(identity: Group, Auth(account): Auth<Account>) -> ApiResult<UserView> {
    Ok(Json(identity.profile.get(&account).await?))
}

/// Change one's own name.
#[utoipa::path(patch, path = "/api/auth/me", request_body = ProfileChange, responses((status = 200, body = UserView)))]
async fn change_me(
    identity: Group,
    Auth(account): Auth<Account>,
    Body(change): Body<ProfileChange>,
) -> ApiResult<UserView> {
    Ok(Json(identity.profile.change(&account, change).await?))
}

/// Change one's own password. Every session ends, and the answer has the tokens of a new one.
#[utoipa::path(
    put, path = "/api/auth/me/password", request_body = PasswordChange,
    responses((status = 200, body = SessionTokens)),
)]
async fn change_my_password(
    identity: Group,
    Auth(account): Auth<Account>,
    client: Client,
    Body(change): Body<PasswordChange>,
) -> ApiResult<SessionTokens> {
    Ok(Json(identity.profile.change_password(&account, change, &client).await?))
}

/// Show this session: its user, its tenant, and their standing there.
#[utoipa::path(get, path = "/api/auth/me/session", responses((status = 200, body = CurrentSession)))]
async fn my_session(identity: Group, Auth(account): Auth<Account>) -> ApiResult<CurrentSession> {
    Ok(Json(identity.profile.current_session(&account).await?))
}

/// List one's open sessions, the newest 100 at most.
#[utoipa::path(get, path = "/api/auth/me/sessions", responses((status = 200, body = Vec<SessionView>)))]
async fn my_sessions(identity: Group, Auth(account): Auth<Account>) -> ApiResult<Vec<SessionView>> {
    Ok(Json(identity.profile.sessions(&account).await?))
}

/// End all of one's sessions, this one included. Their access tokens stop working within 30 s.
#[utoipa::path(delete, path = "/api/auth/me/sessions", responses((status = 204)))]
async fn end_my_sessions(identity: Group, Auth(account): Auth<Account>) -> NoContent {
    identity.profile.end_all_sessions(&account).await?;
    Ok(axum::response::NoContent)
}

/// End one of one's sessions, as a logout there would.
#[utoipa::path(delete, path = "/api/auth/me/sessions/{id}", responses((status = 204)))]
async fn end_my_session(identity: Group, Auth(account): Auth<Account>, Path(id): Path<SessionId>) -> NoContent {
    match identity.profile.end_session(&account, id).await? {
        true => Ok(axum::response::NoContent),
        false => Err(Error::not_found("session_not_found", "Sessão não encontrada.").into()),
    }
}

/// End this session, leaving the person's other sessions open.
#[utoipa::path(post, path = "/api/auth/logout", responses((status = 204)))]
async fn logout(identity: Group, Auth(account): Auth<Account>) -> NoContent {
    identity.profile.end_session(&account, account.session).await?;
    Ok(axum::response::NoContent)
}
