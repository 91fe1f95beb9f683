//! Who may enter a tenant, and as what.

use esteira_core::{Clearance, Error, Result, Role, Seat};
use esteira_store::{Db, Stored};

use super::Membership;
use crate::tenants::{SlugClaim, require_tenant, tenant_not_found};
use crate::users::User;

/// Where `user` sits in the tenant of this slug. The inner error says why they may not enter it.
pub async fn seat_of(platform: &Db, user: &User, slug: &str) -> Result<Result<Seat>> {
    let not_a_member = || Error::forbidden("not_a_member", "Você não é membro deste tenant.");
    let Some(claim) = platform.get::<SlugClaim>(&slug.to_owned()).await? else {
        return Ok(Err(if user.super_admin { tenant_not_found() } else { not_a_member() }));
    };
    let place = (claim.tenant, user.id);
    let (membership, tenant) =
        tokio::try_join!(platform.get::<Membership>(&place), require_tenant(platform, claim.tenant))?;
    let (role, clearance) = match &membership {
        _ if user.super_admin => (Role::Admin, Clearance::Restricted),
        Some(membership) if tenant.is_active() => (membership.role, membership.clearance_in_force()),
        Some(_) => return Ok(Err(Error::forbidden("tenant_suspended", "Este tenant está suspenso."))),
        None => return Ok(Err(not_a_member())),
    };
    let process_roles = membership.map(Stored::into_inner).into_iter().flat_map(|it| it.process_roles).collect();
    Ok(Ok(Seat { tenant: tenant.selected()?, role, clearance, process_roles }))
}
