use std::sync::Arc;

use esteira_core::TenantId;
use esteira_core::rights::SuperAdmin;
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Path, Query, created, routes};
use esteira_store::{Page, PageRequest};

use super::records::TenantStatus;
use super::views::{NewTenant, TenantChange, TenantView};
use crate::listing::Search;
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_tenants, create_tenant))
        .routes(routes!(get_tenant, change_tenant))
        .routes(routes!(suspend_tenant))
        .routes(routes!(reactivate_tenant))
}

/// List every tenant. It sorts by `createdAt`, `name` or `slug`.
#[utoipa::path(
    get, path = "/api/admin/tenants", params(Search, PageRequest),
    responses((status = 200, body = Page<TenantView>)),
)]
async fn list_tenants(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Query(search): Query<Search>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<TenantView>> {
    Ok(Json(identity.tenants.list(&admin, &search, &page).await?))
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

/// Show one tenant.
#[utoipa::path(get, path = "/api/admin/tenants/{id}", responses((status = 200, body = TenantView)))]
async fn get_tenant(identity: Group, Auth(admin): Auth<SuperAdmin>, Path(id): Path<TenantId>) -> ApiResult<TenantView> {
    Ok(Json(identity.tenants.get(&admin, id).await?))
}

/// Change a tenant's name or time zone.
#[utoipa::path(
    put, path = "/api/admin/tenants/{id}", request_body = TenantChange,
    responses((status = 200, body = TenantView)),
)]
async fn change_tenant(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
    Body(change): Body<TenantChange>,
) -> ApiResult<TenantView> {
    Ok(Json(identity.tenants.change(&admin, id, change).await?))
}

/// Shut out a tenant's members, API keys and bots, within 30 s.
#[utoipa::path(patch, path = "/api/admin/tenants/{id}/suspend", responses((status = 200, body = TenantView)))]
async fn suspend_tenant(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
) -> ApiResult<TenantView> {
    Ok(Json(identity.tenants.set_status(&admin, id, TenantStatus::Suspended).await?))
}

/// Let them in again.
#[utoipa::path(patch, path = "/api/admin/tenants/{id}/reactivate", responses((status = 200, body = TenantView)))]
async fn reactivate_tenant(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
) -> ApiResult<TenantView> {
    Ok(Json(identity.tenants.set_status(&admin, id, TenantStatus::Active).await?))
}
