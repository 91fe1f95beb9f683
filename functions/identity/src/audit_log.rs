//! Reading the audit log, which `esteira_store::trail` writes.

use std::sync::Arc;

use esteira_core::rights::{Admin, SuperAdmin};
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Query, routes};
use esteira_store::trail::{Entries, Filter};

use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(list_audit_log)).routes(routes!(list_platform_audit_log))
}

/// List who changed what in this tenant, newest first.
#[utoipa::path(get, path = "/api/a/audit-log", params(Filter), responses((status = 200, body = Entries)))]
async fn list_audit_log(identity: Group, Auth(admin): Auth<Admin>, Query(filter): Query<Filter>) -> ApiResult<Entries> {
    Ok(Json(identity.storage.tenant(&admin).audit_log(&filter).await?))
}

/// List sign-ins, and changes to accounts and tenants, newest first.
#[utoipa::path(get, path = "/api/admin/audit-log", params(Filter), responses((status = 200, body = Entries)))]
async fn list_platform_audit_log(
    identity: Group,
    _: Auth<SuperAdmin>,
    Query(filter): Query<Filter>,
) -> ApiResult<Entries> {
    Ok(Json(identity.storage.platform().audit_log(&filter).await?))
}
