//! What other route groups may look up about a tenant.

use esteira_core::{Error, Result, TenantId, UserId};
use esteira_store::{Db, Storage};

use crate::tenants::{Membership, Tenant};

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
        let found = self.platform.get::<Tenant>(&tenant).await?;
        Ok(found.ok_or_else(|| Error::internal(format_args!("tenant {tenant} is missing")))?.into_inner().timezone)
    }
}
