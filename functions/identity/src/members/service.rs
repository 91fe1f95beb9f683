use std::collections::BTreeMap;
use std::sync::Arc;

use esteira_core::patch::set;
use esteira_core::rights::{Admin, Manager, Member, SuperAdmin, TenantAccess};
use esteira_core::{Error, Result, Role, TenantId, Valid, normal_name};
use esteira_store::trail::{self, Verb};
use esteira_store::{Db, Stored, retry};

use super::invitations::{invite, veil_if_pending};
use super::records::{Membership, MembershipId, memberships_of};
use super::roster::Roster;
use super::views::{Invitation, MemberChange, MemberView, NewMember, ProcessRoleView};
use crate::Authenticator;
use crate::attempts::INVITATIONS;
use crate::sessions::require_live_session;
use crate::tenants::require_tenant;
use crate::users::{User, require_user};

pub struct Members {
    platform: Db,
    authenticator: Arc<Authenticator>,
}

impl Members {
    pub(crate) fn new(platform: Db, authenticator: Arc<Authenticator>) -> Self {
        Self { platform, authenticator }
    }

    pub async fn add(&self, admin: &SuperAdmin, tenant: TenantId, new: Valid<NewMember>) -> Result<MemberView> {
        require_tenant(&self.platform, tenant).await?;
        self.begin_grant(&Roster::any(admin, tenant), &MemberChange::of_role(new.role)).await?;
        retry(|| async {
            let user = require_user(&self.platform, new.user_id).await?.into_inner();
            if self.platform.get::<Membership>(&(tenant, user.id)).await?.is_some() {
                return Err(already_member());
            }
            let member = self.platform.draft(Membership::new(&self.platform, tenant, user.id, new.role));
            self.platform.save(&member).await?;
            Ok(MemberView::new(member.into_inner(), user))
        })
        .await
    }

    pub async fn invite(&self, admin: &Admin, new: Valid<Invitation>) -> Result<MemberView> {
        self.begin_grant(&Roster::own(admin), &MemberChange::of_role(new.role)).await?;
        let tenant = require_tenant(&self.platform, admin.tenant_id()).await?;
        INVITATIONS.spend(&self.platform, tenant.id).await?;
        retry(|| invite(&self.platform, &tenant, &new)).await
    }

    pub async fn of_tenant(&self, _: &SuperAdmin, tenant: TenantId) -> Result<Vec<MemberView>> {
        require_tenant(&self.platform, tenant).await?;
        self.list(tenant).await
    }

    pub async fn own(&self, manager: &Manager) -> Result<Vec<MemberView>> {
        self.list(manager.tenant_id()).await
    }

    pub async fn change(
        &self,
        roster: Roster<'_>,
        id: MembershipId,
        change: Valid<MemberChange>,
    ) -> Result<MemberView> {
        self.begin_grant(&roster, &change).await?;
        retry(|| async {
            let (mut tx, mut member) = (self.platform.tx(), self.require(&roster, id).await?);
            if change.role.is_some_and(|role| role != Role::Admin) {
                roster.keep_an_admin(&mut tx, &member).await?;
            }
            set(&mut member.role, &change.role);
            set(&mut member.clearance, &change.clearance);
            if let Some(names) = &change.process_roles {
                member.process_roles = names.iter().map(|name| normal_name(name)).collect();
            }
            let user = require_user(&self.platform, member.user).await?;
            veil_if_pending(&member, Verb::Updated);
            tx.save(&member);
            tx.commit().await?;
            self.authenticator.forget();
            Ok(MemberView::new(member.into_inner(), user.into_inner()))
        })
        .await
    }

    pub async fn remove(&self, roster: Roster<'_>, id: MembershipId) -> Result<()> {
        trail::also_in_tenant(roster.tenant);
        retry(|| async {
            let (mut tx, member) = (self.platform.tx(), self.require(&roster, id).await?);
            roster.keep_an_admin(&mut tx, &member).await?;
            veil_if_pending(&member, Verb::Deleted);
            tx.delete(&member);
            tx.commit().await
        })
        .await?;
        self.authenticator.forget();
        Ok(())
    }

    /// A process role exists for as long as someone holds it.
    pub async fn process_roles(&self, member: &Member) -> Result<Vec<ProcessRoleView>> {
        let mut holders = BTreeMap::<_, usize>::new();
        for membership in memberships_of(&self.platform, member.tenant_id()).await? {
            membership.process_roles.into_iter().for_each(|name| *holders.entry(name).or_default() += 1);
        }
        Ok(holders.into_iter().map(|(name, members)| ProcessRoleView { name, members }).collect())
    }

    async fn begin_grant(&self, roster: &Roster<'_>, granted: &MemberChange) -> Result<()> {
        trail::also_in_tenant(roster.tenant);
        trail::note(granted);
        require_live_session(&self.platform, roster.by).await
    }

    async fn list(&self, tenant: TenantId) -> Result<Vec<MemberView>> {
        let memberships = memberships_of(&self.platform, tenant).await?;
        let ids: Vec<_> = memberships.iter().map(|membership| membership.user).collect();
        let pairs = memberships.into_iter().zip(self.platform.get_many::<User>(&ids).await?);
        Ok(pairs.filter_map(|(membership, user)| Some(MemberView::new(membership, user?.into_inner()))).collect())
    }

    async fn require(&self, roster: &Roster<'_>, id: MembershipId) -> Result<Stored<Membership>> {
        let not_found = || Error::not_found("member_not_found", "Membro não encontrado.");
        let all = memberships_of(&self.platform, roster.tenant).await?;
        let user = all.iter().find(|member| member.id == id).ok_or_else(not_found)?.user;
        self.platform.get::<Membership>(&(roster.tenant, user)).await?.filter(|it| it.id == id).ok_or_else(not_found)
    }
}

pub(super) fn already_member() -> Error {
    Error::conflict("already_member", "O usuário já é membro deste tenant.")
}
