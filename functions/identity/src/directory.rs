//! What other route groups may look up about a tenant.

use esteira_core::{Result, Seat, TenantId, UserId};
use esteira_store::{Db, Storage};

use crate::members::{Membership, tenants_of};
use crate::tenants::require_tenant;
use crate::users::{User, find_by_email};

pub struct Directory {
    platform: Db,
}

impl Directory {
    pub fn new(storage: &Storage) -> Self {
        Self { platform: storage.platform() }
    }

    /// Not one who is pending, or giving them a task would tell the tenant about their account.
    pub async fn is_member(&self, tenant: TenantId, user: UserId) -> Result<bool> {
        Ok(self.platform.get::<Membership>(&(tenant, user)).await?.is_some_and(|member| member.pending.is_none()))
    }

    /// The id and address of the account that has either as `name`, and whether it is an active member of `tenant`.
    pub async fn find(&self, tenant: TenantId, name: &str) -> Result<Option<(UserId, String, bool)>> {
        let found = match name.trim().parse() {
            Ok(id) => self.platform.get::<User>(&UserId(id)).await?,
            Err(_) => find_by_email(&self.platform, name).await?,
        };
        let Some(user) = found else { return Ok(None) };
        Ok(Some((user.id, user.email.clone(), !user.deactivated && self.is_member(tenant, user.id).await?)))
    }

    /// Those of `ids` that are accounts.
    pub async fn accounts(&self, ids: &[UserId]) -> Result<Vec<UserId>> {
        Ok(self.platform.existing::<User>(ids).await?.iter().map(|user| user.id).collect())
    }

    /// Where a user sits, as a member, in each of their active tenants.
    pub async fn seats(&self, user: UserId) -> Result<Vec<Seat>> {
        let tenants: Vec<_> = tenants_of(&self.platform, user).await?.into_iter().filter(|it| it.is_active()).collect();
        let places: Vec<_> = tenants.iter().map(|tenant| (tenant.id, user)).collect();
        let mut seats = Vec::new();
        for (tenant, membership) in tenants.iter().zip(self.platform.get_many::<Membership>(&places).await?) {
            let Some(membership) = membership else { continue };
            let (role, clearance) = (membership.role, membership.clearance_in_force());
            let process_roles = membership.into_inner().process_roles.into_iter().collect();
            seats.push(Seat { tenant: tenant.selected()?, role, clearance, process_roles });
        }
        Ok(seats)
    }

    pub async fn timezone(&self, tenant: TenantId) -> Result<String> {
        Ok(require_tenant(&self.platform, tenant).await?.into_inner().timezone)
    }

    pub async fn is_active(&self, tenant: TenantId) -> Result<bool> {
        Ok(require_tenant(&self.platform, tenant).await?.is_active())
    }
}
