//! Answers other groups' questions about a tenant from identity's records.

use async_trait::async_trait;
use esteira_bots::Standing;
use esteira_core::{Result, Seat, TenantId, UserId};
use esteira_identity::Directory;
use esteira_process::{KnownPerson, People};
use esteira_telemetry::Tenancy;

pub struct Tenants(pub Directory);

#[async_trait]
impl Tenancy for Tenants {
    async fn is_member(&self, tenant: TenantId, user: UserId) -> Result<bool> {
        self.0.is_member(tenant, user).await
    }

    async fn timezone(&self, tenant: TenantId) -> Result<String> {
        self.0.timezone(tenant).await
    }
}

#[async_trait]
impl Standing for Tenants {
    async fn is_active(&self, tenant: TenantId) -> Result<bool> {
        self.0.is_active(tenant).await
    }
}

#[async_trait]
impl People for Tenants {
    async fn find(&self, tenant: TenantId, name: &str) -> Result<Option<KnownPerson>> {
        Ok(self.0.find(tenant, name).await?.map(|(id, email, is_member)| KnownPerson { id, email, is_member }))
    }

    async fn accounts(&self, callers: &[UserId]) -> Result<Vec<UserId>> {
        self.0.accounts(callers).await
    }

    async fn seats(&self, user: UserId) -> Result<Vec<Seat>> {
        self.0.seats(user).await
    }
}
