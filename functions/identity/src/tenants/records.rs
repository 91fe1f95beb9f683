use esteira_core::{Error, Result, Role, Seat, TenantId, UserId};
use esteira_store::{Db, Derived, Index, Record};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::users::User;

pub const TENANTS: Index<TenantId> = Index::counted("tenants");
/// Of a tenant.
pub const MEMBERS: Index<(TenantId, UserId)> = Index::uncounted("members");
/// Of a user.
const JOINED_TENANTS: Index<TenantId> = Index::uncounted("joined-tenants");

esteira_core::id!(MembershipId);

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TenantStatus {
    Active,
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

#[derive(Serialize, Deserialize)]
pub struct Membership {
    pub id: MembershipId,
    pub tenant: TenantId,
    pub user: UserId,
    pub role: Role,
}

impl Record for Membership {
    const KIND: &'static str = "membership";
    type Id = (TenantId, UserId);

    fn id(&self) -> Self::Id {
        (self.tenant, self.user)
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([MEMBERS.of(self.tenant)], self.id, &self.id());
        rows.list([JOINED_TENANTS.of(self.user)], self.id, &self.tenant);
    }
}

/// Where `user` sits in the tenant of this slug. None when there is no such tenant or they may not enter it.
pub async fn seat_of(platform: &Db, user: &User, slug: &str) -> Result<Option<Seat>> {
    let Some(claim) = platform.get::<SlugClaim>(&slug.to_owned()).await? else { return Ok(None) };
    let role = match user.super_admin {
        true => Some(Role::Admin),
        false => platform.get::<Membership>(&(claim.tenant, user.id)).await?.map(|membership| membership.role),
    };
    let Some((role, tenant)) = role.zip(platform.get::<Tenant>(&claim.tenant).await?) else { return Ok(None) };
    let zone = TimeZone::get(&tenant.timezone).map_err(Error::internal)?;
    Ok(Some(Seat { tenant: esteira_core::Tenant { id: tenant.id, slug: slug.to_owned(), zone }, role }))
}

pub async fn tenants_of(platform: &Db, user: UserId) -> Result<Vec<Tenant>> {
    let ids = platform.all_rows(JOINED_TENANTS.of(user)).await?;
    platform.existing(&ids).await
}
