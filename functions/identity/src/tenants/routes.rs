use std::sync::Arc;

use esteira_core::TenantId;
use esteira_core::rights::{Manager, SuperAdmin};
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::{MemberView, NewMember, NewTenant, TenantView};
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_tenants, create_tenant))
        .routes(routes!(list_tenant_members, add_tenant_member))
        .routes(routes!(list_members))
}

/// List every tenant.
#[utoipa::path(get, path = "/api/admin/tenants", params(PageRequest), responses((status = 200, body = Page<TenantView>)))]
async fn list_tenants(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<TenantView>> {
    Ok(Json(identity.tenants.list(&admin, &page).await?))
}

/// Create a tenant. Its slug never changes.
#[utoipa::path(post, path = "/api/admin/tenants", request_body = NewTenant, responses((status = 201, body = TenantView)))]
async fn create_tenant(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Body(new): Body<NewTenant>,
) -> Created<TenantView> {
    created(identity.tenants.create(&admin, new).await?)
}

/// List a tenant's members.
#[utoipa::path(get, path = "/api/admin/tenants/{id}/members", responses((status = 200, body = Vec<MemberView>)))]
async fn list_tenant_members(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
) -> ApiResult<Vec<MemberView>> {
    Ok(Json(identity.tenants.members_of(&admin, id).await?))
}

/// Give a user a role in a tenant.
#[utoipa::path(
    post, path = "/api/admin/tenants/{id}/members", request_body = NewMember,
    responses((status = 201, body = MemberView)),
)]
async fn add_tenant_member(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
    Body(new): Body<NewMember>,
) -> Created<MemberView> {
    created(identity.tenants.add_member(&admin, id, new).await?)
}

/// List the members of the selected tenant.
#[utoipa::path(get, path = "/api/a/members", responses((status = 200, body = Vec<MemberView>)))]
async fn list_members(identity: Group, Auth(manager): Auth<Manager>) -> ApiResult<Vec<MemberView>> {
    Ok(Json(identity.tenants.own_members(&manager).await?))
}
