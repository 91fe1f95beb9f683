use std::sync::Arc;

use esteira_core::rights::Admin;
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, created, routes};

use super::records::ApiKeyId;
use super::views::{KeyChange, KeyView, NewKey};
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_api_keys, create_api_key))
        .routes(routes!(change_api_key, revoke_api_key))
        .routes(routes!(rotate_api_key))
}

/// List the tenant's API keys, revoked ones included, newest first.
#[utoipa::path(get, path = "/api/a/api-keys", responses((status = 200, body = Vec<KeyView>)))]
async fn list_api_keys(identity: Group, Auth(admin): Auth<Admin>) -> ApiResult<Vec<KeyView>> {
    Ok(Json(identity.keys.list(&admin).await?))
}

/// Create an API key. Only this answer shows it.
#[utoipa::path(post, path = "/api/a/api-keys", request_body = NewKey, responses((status = 201, body = KeyView)))]
async fn create_api_key(identity: Group, Auth(admin): Auth<Admin>, Body(new): Body<NewKey>) -> Created<KeyView> {
    created(identity.keys.create(&admin, new).await?)
}

/// Change a key's name, scopes, limit, role or clearance.
#[utoipa::path(patch, path = "/api/a/api-keys/{id}", request_body = KeyChange, responses((status = 200, body = KeyView)))]
async fn change_api_key(
    identity: Group,
    Auth(admin): Auth<Admin>,
    Path(id): Path<ApiKeyId>,
    Body(change): Body<KeyChange>,
) -> ApiResult<KeyView> {
    Ok(Json(identity.keys.change(&admin, id, change).await?))
}

/// Replace a key's secret. The old one stops working within 30 s.
#[utoipa::path(post, path = "/api/a/api-keys/{id}/rotate", responses((status = 200, body = KeyView)))]
async fn rotate_api_key(identity: Group, Auth(admin): Auth<Admin>, Path(id): Path<ApiKeyId>) -> ApiResult<KeyView> {
    Ok(Json(identity.keys.rotate(&admin, id).await?))
}

/// Revoke a key for good. It stops working within 30 s.
#[utoipa::path(delete, path = "/api/a/api-keys/{id}", responses((status = 204)))]
async fn revoke_api_key(identity: Group, Auth(admin): Auth<Admin>, Path(id): Path<ApiKeyId>) -> NoContent {
    identity.keys.revoke(&admin, id).await?;
    Ok(axum::response::NoContent)
}
