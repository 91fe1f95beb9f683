use esteira_core::{TenantId, valid};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{Tenant, TenantStatus};

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewTenant {
    #[garde(custom(valid::slug))]
    pub slug: String,
    #[garde(custom(valid::name))]
    pub name: String,
    /// An IANA name. `America/Sao_Paulo` by default.
    #[garde(inner(custom(valid::time_zone)))]
    pub timezone: Option<String>,
}

/// What is left out stays as it is.
#[derive(Serialize, Deserialize, Validate, ToSchema)]
pub struct TenantChange {
    /// It may only repeat the tenant's own.
    #[garde(skip)]
    pub slug: Option<String>,
    /// It may only repeat the tenant's own, which `/suspend` and `/reactivate` change.
    #[garde(skip)]
    pub status: Option<TenantStatus>,
    #[garde(inner(custom(valid::name)))]
    pub name: Option<String>,
    #[garde(inner(custom(valid::time_zone)))]
    pub timezone: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantView {
    pub id: TenantId,
    slug: String,
    name: String,
    timezone: String,
    status: TenantStatus,
    created_at: Timestamp,
}

impl From<Tenant> for TenantView {
    fn from(Tenant { id, slug, name, timezone, status, created }: Tenant) -> Self {
        Self { id, slug, name, timezone, status, created_at: created }
    }
}
