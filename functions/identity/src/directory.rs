//! What other route groups may look up about a tenant.

use esteira_core::{Result, TenantId, UserId};
use esteira_store::{Db, Storage};

use crate::members::Membership;
use crate::tenants::require_tenant;

pub struct Directory {
    platform: Db,
}

impl Directory {
    pub fn new(storage: &Storage) -> Self {
        Self { platform: storage.platform() }
    }

    pub async fn is_member(&self, tenant: TenantId, user: UserId) -> Result<bool> {
        Ok(self.platform.get::<Membership>(&(tenant, user)).await?.is_some())
    }

    pub async fn timezone(&self, tenant: TenantId) -> Result<String> {
        Ok(require_tenant(&self.platform, tenant).await?.into_inner().timezone)
    }

    pub async fn is_active(&self, tenant: TenantId) -> Result<bool> {
        Ok(require_tenant(&self.platform, tenant).await?.is_active())
    }
}
