use std::sync::Arc;

use esteira_core::rights::SuperAdmin;
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::{NewUser, UserView};
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(list_users, create_user))
}

/// List every account.
#[utoipa::path(get, path = "/api/admin/users", params(PageRequest), responses((status = 200, body = Page<UserView>)))]
async fn list_users(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<UserView>> {
    Ok(Json(identity.users.list(&admin, &page).await?))
}

/// Create an account. It reaches a tenant once it is made a member.
#[utoipa::path(post, path = "/api/admin/users", request_body = NewUser, responses((status = 201, body = UserView)))]
async fn create_user(identity: Group, Auth(admin): Auth<SuperAdmin>, Body(new): Body<NewUser>) -> Created<UserView> {
    created(identity.users.create(&admin, new).await?)
}
