use esteira_core::{Error, Result, TenantId};
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const TENANTS: Index<TenantId> = Index::counted("tenants");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TenantStatus {
    Active,
    Suspended,
}

#[derive(Serialize, Deserialize)]
pub struct Tenant {
    pub id: TenantId,
    pub slug: String,
    pub name: String,
    pub timezone: String,
    pub status: TenantStatus,
    pub created: Timestamp,
}

impl Tenant {
    pub fn is_active(&self) -> bool {
        matches!(self.status, TenantStatus::Active)
    }

    /// What a caller who has selected it carries.
    pub fn selected(&self) -> Result<esteira_core::Tenant> {
        let zone = TimeZone::get(&self.timezone).map_err(Error::internal)?;
        Ok(esteira_core::Tenant { id: self.id, slug: self.slug.clone(), zone })
    }
}

impl Record for Tenant {
    const KIND: &'static str = "tenant";
    type Id = TenantId;

    fn id(&self) -> TenantId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([TENANTS.of(())], self.id, &self.id);
    }
}

/// Keeps a slug to one tenant for ever, since tokens name their tenant by it.
#[derive(Serialize, Deserialize)]
pub struct SlugClaim {
    pub slug: String,
    pub tenant: TenantId,
}

impl Record for SlugClaim {
    const KIND: &'static str = "tenant-slug";
    type Id = String;

    fn id(&self) -> String {
        self.slug.clone()
    }
}

pub async fn require_tenant(platform: &Db, id: TenantId) -> Result<Stored<Tenant>> {
    platform.get(&id).await?.ok_or_else(tenant_not_found)
}

pub fn tenant_not_found() -> Error {
    Error::not_found("tenant_not_found", "Tenant não encontrado.")
}
