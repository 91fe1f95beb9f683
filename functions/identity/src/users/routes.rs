use std::sync::Arc;

use esteira_core::rights::SuperAdmin;
use esteira_core::{UserId, Valid};
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::views::{NewPassword, NewUser, UserChange, UserView};
use crate::listing::Search;
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_users, create_user))
        .routes(routes!(get_user, change_user, deactivate_user))
        .routes(routes!(set_user_password))
}

/// List every account. It sorts by `createdAt`, `email` or `firstName`.
#[utoipa::path(get, path = "/api/admin/users", params(Search, PageRequest), responses((status = 200, body = Page<UserView>)))]
async fn list_users(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Query(search): Query<Search>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<UserView>> {
    Ok(Json(identity.users.list(&admin, &search, &page).await?))
}

/// Create an account. It reaches a tenant once it is made a member.
#[utoipa::path(post, path = "/api/admin/users", request_body = NewUser, responses((status = 201, body = UserView)))]
async fn create_user(identity: Group, Auth(admin): Auth<SuperAdmin>, Body(new): Body<NewUser>) -> Created<UserView> {
    created(identity.users.create(&admin, new).await?)
}

/// Show one account.
#[utoipa::path(get, path = "/api/admin/users/{id}", responses((status = 200, body = UserView)))]
async fn get_user(identity: Group, Auth(admin): Auth<SuperAdmin>, Path(id): Path<UserId>) -> ApiResult<UserView> {
    Ok(Json(identity.users.get(&admin, id).await?))
}

/// Change an account's address or name, whether it is active, or whether it is a super admin.
#[utoipa::path(put, path = "/api/admin/users/{id}", request_body = UserChange, responses((status = 200, body = UserView)))]
async fn change_user(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<UserId>,
    Body(change): Body<UserChange>,
) -> ApiResult<UserView> {
    Ok(Json(identity.users.change(&admin, id, change).await?))
}

/// Deactivate an account. Its sessions end within 30 s; its memberships and history stay.
#[utoipa::path(delete, path = "/api/admin/users/{id}", responses((status = 204)))]
async fn deactivate_user(identity: Group, Auth(admin): Auth<SuperAdmin>, Path(id): Path<UserId>) -> NoContent {
    identity.users.change(&admin, id, Valid::new(UserChange { active: Some(false), ..Default::default() })?).await?;
    Ok(axum::response::NoContent)
}

/// Set an account's password. Its sessions end within 30 s.
#[utoipa::path(put, path = "/api/admin/users/{id}/password", request_body = NewPassword, responses((status = 204)))]
async fn set_user_password(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<UserId>,
    Body(new): Body<NewPassword>,
) -> NoContent {
    identity.users.set_password(&admin, id, new).await?;
    Ok(axum::response::NoContent)
}
