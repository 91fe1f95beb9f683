use std::sync::Arc;

use esteira_core::rights::SuperAdmin;
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Query, created, routes};
use esteira_store::{Page, PageRequest};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{NewUser, UserView};
use crate::{Group, Identity};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Part of an address or a name, in any letter case.
    search: Option<String>,
}

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(list_users, create_user))
}

/// List every account.
#[utoipa::path(get, path = "/api/admin/users", params(Search, PageRequest), responses((status = 200, body = Page<UserView>)))]
async fn list_users(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Query(Search { search }): Query<Search>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<UserView>> {
    Ok(Json(identity.users.list(&admin, search.as_deref(), &page).await?))
}

/// Create an account. It reaches a tenant once it is made a member.
#[utoipa::path(post, path = "/api/admin/users", request_body = NewUser, responses((status = 201, body = UserView)))]
async fn create_user(identity: Group, Auth(admin): Auth<SuperAdmin>, Body(new): Body<NewUser>) -> Created<UserView> {
    created(identity.users.create(&admin, new).await?)
}
