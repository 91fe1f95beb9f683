use std::collections::BTreeSet;

use esteira_core::{Clearance, Result, Role, TenantId, UserId};
use esteira_store::{Db, Derived, Index, Record};
use serde::{Deserialize, Serialize};

use crate::tenants::Tenant;

/// Of a tenant.
const MEMBERS: Index<(TenantId, UserId)> = Index::uncounted("members");
/// Of a user.
const JOINED_TENANTS: Index<TenantId> = Index::uncounted("joined-tenants");
/// Of a process role in a tenant.
pub const HOLDERS: Index<UserId> = Index::uncounted("process-role-holders");

esteira_core::id!(MembershipId);

#[derive(Serialize, Deserialize)]
pub struct Membership {
    pub id: MembershipId,
    pub tenant: TenantId,
    pub user: UserId,
    pub role: Role,
    /// It applies while the member is not an admin.
    #[serde(default)]
    pub clearance: Clearance,
    #[serde(default)]
    pub process_roles: BTreeSet<String>,
    /// Until the invited person first selects the tenant, this is all that the tenant knows of them.
    #[serde(default)]
    pub pending: Option<Invitee>,
}

/// As the admin typed it.
#[derive(Serialize, Deserialize)]
pub struct Invitee {
    pub email: String,
    pub first_name: String,
    pub last_name: Option<String>,
}

impl Membership {
    pub fn new(platform: &Db, tenant: TenantId, user: UserId, role: Role) -> Self {
        let (id, clearance, process_roles) = (platform.clock().new_id(), Default::default(), Default::default());
        Self { id, tenant, user, role, clearance, process_roles, pending: None }
    }

    pub fn clearance_in_force(&self) -> Clearance {
        if self.role == Role::Admin { Clearance::Restricted } else { self.clearance }
    }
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
        rows.list(self.process_roles.iter().map(|role| HOLDERS.of((self.tenant, role))), self.user, &self.user);
    }
}

/// Oldest first.
pub async fn memberships_of(platform: &Db, tenant: TenantId) -> Result<Vec<Membership>> {
    platform.existing(&platform.all_rows(MEMBERS.of(tenant)).await?).await
}

pub async fn tenants_of(platform: &Db, user: UserId) -> Result<Vec<Tenant>> {
    platform.existing(&platform.all_rows(JOINED_TENANTS.of(user)).await?).await
}
