//! The right to manage one tenant's members, which its admins and every super admin have.

use esteira_core::rights::{Admin, SuperAdmin, TenantAccess};
use esteira_core::{Caller, Error, Result, Role, TenantId};
use esteira_store::Tx;

use super::Membership;

pub struct Roster<'a> {
    pub(super) tenant: TenantId,
    pub(super) by: &'a Caller,
}

impl<'a> Roster<'a> {
    pub fn own(admin: &'a Admin) -> Self {
        Self { tenant: admin.tenant_id(), by: admin }
    }

    pub fn any(admin: &'a SuperAdmin, tenant: TenantId) -> Self {
        Self { tenant, by: admin }
    }

    /// Before `member` is removed or demoted. An admin may not step down, and must still be one in the commit that
    /// takes another's role, so that two cannot remove each other.
    pub(super) async fn keep_an_admin(&self, tx: &mut Tx<'_>, member: &Membership) -> Result<()> {
        if self.by.super_admin || member.role != Role::Admin {
            return Ok(());
        }
        if self.by.user == member.user {
            let message = "Você não pode retirar o seu próprio papel de Admin. Peça a outro Admin.";
            return Err(Error::conflict("own_admin_role", message));
        }
        let own = tx.db().get::<Membership>(&(self.tenant, self.by.user)).await?.filter(|it| it.role == Role::Admin);
        tx.save(&own.ok_or_else(|| Error::forbidden("role_required", "Você não é mais Admin deste tenant."))?);
        Ok(())
    }
}
