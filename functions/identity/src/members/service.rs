use std::collections::BTreeMap;
use std::sync::Arc;

use esteira_core::patch::set;
use esteira_core::rights::{Admin, Manager, Member, SuperAdmin, TenantAccess};
use esteira_core::{Error, Result, Role, TenantId, UserId, Valid, normal_name};
use esteira_outbound::mail::{self, Mail};
use esteira_store::{Db, Stored, Tx, retry, trail};

use super::records::{Membership, MembershipId, memberships_of};
use super::views::{Invitation, MemberChange, MemberView, NewMember, ProcessRoleView};
use crate::Authenticator;
use crate::attempts::INVITATIONS;
use crate::recovery::{Occasion, ask_for_link};
use crate::tenants::require_tenant;
use crate::users::{User, find_by_email, require_user};

/// The right to manage one tenant's members, which its admins and every super admin have.
pub struct Roster {
    tenant: TenantId,
    /// An admin, who may not step down: that could leave the tenant with none.
    kept: Option<UserId>,
}

impl Roster {
    pub fn own(admin: &Admin) -> Self {
        Self { tenant: admin.tenant_id(), kept: (!admin.super_admin).then_some(admin.user) }
    }

    pub fn any(_: &SuperAdmin, tenant: TenantId) -> Self {
        Self { tenant, kept: None }
    }

    fn let_step_down(&self, member: &Membership) -> Result<()> {
        if self.kept == Some(member.user) {
            let message = "Você não pode retirar o seu próprio papel de Admin. Peça a outro Admin.";
            return Err(Error::conflict("own_admin_role", message));
        }
        Ok(())
    }
}

pub struct Members {
    platform: Db,
    authenticator: Arc<Authenticator>,
}

impl Members {
    pub(crate) fn new(platform: Db, authenticator: Arc<Authenticator>) -> Self {
        Self { platform, authenticator }
    }

    pub async fn add(&self, _: &SuperAdmin, tenant: TenantId, new: Valid<NewMember>) -> Result<MemberView> {
        require_tenant(&self.platform, tenant).await?;
        retry(|| async {
            let user = require_user(&self.platform, new.user_id).await?.into_inner();
            join(self.platform.tx(), tenant, user, new.role).await
        })
        .await
    }

    /// An admin never chooses anyone's password: the account is the person's own, and other tenants may add it too.
    pub async fn invite(&self, admin: &Admin, new: Valid<Invitation>) -> Result<MemberView> {
        let tenant = require_tenant(&self.platform, admin.tenant_id()).await?;
        INVITATIONS.spend(&self.platform, tenant.id).await?;
        retry(|| async {
            let mut tx = self.platform.tx();
            let user = match find_by_email(&self.platform, &new.email).await? {
                Some(user) => user.into_inner(),
                None => User::new(&self.platform, &new.email, &new.first_name, &new.last_name).insert(&mut tx),
            };
            welcome(&mut tx, &user, &tenant.name);
            join(tx, tenant.id, user, new.role).await
        })
        .await
    }

    pub async fn of_tenant(&self, _: &SuperAdmin, tenant: TenantId) -> Result<Vec<MemberView>> {
        require_tenant(&self.platform, tenant).await?;
        self.list(tenant).await
    }

    pub async fn own(&self, manager: &Manager) -> Result<Vec<MemberView>> {
        self.list(manager.tenant_id()).await
    }

    pub async fn change(&self, roster: Roster, id: MembershipId, change: Valid<MemberChange>) -> Result<MemberView> {
        trail::also_in_tenant(roster.tenant);
        trail::note(&*change);
        retry(|| async {
            let mut member = self.require(&roster, id).await?;
            if change.role.is_some_and(|role| role != Role::Admin) {
                roster.let_step_down(&member)?;
            }
            set(&mut member.role, &change.role);
            set(&mut member.clearance, &change.clearance);
            if let Some(names) = &change.process_roles {
                member.process_roles = names.iter().map(|name| normal_name(name)).collect();
            }
            let user = require_user(&self.platform, member.user).await?;
            self.platform.save(&member).await?;
            self.authenticator.forget();
            Ok(MemberView::new(member.into_inner(), user.into_inner()))
        })
        .await
    }

    pub async fn remove(&self, roster: Roster, id: MembershipId) -> Result<()> {
        trail::also_in_tenant(roster.tenant);
        retry(|| async {
            let member = self.require(&roster, id).await?;
            roster.let_step_down(&member)?;
            self.platform.delete(&member).await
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

    async fn list(&self, tenant: TenantId) -> Result<Vec<MemberView>> {
        let memberships = memberships_of(&self.platform, tenant).await?;
        let ids: Vec<_> = memberships.iter().map(|membership| membership.user).collect();
        let pairs = memberships.into_iter().zip(self.platform.get_many::<User>(&ids).await?);
        Ok(pairs.filter_map(|(membership, user)| Some(MemberView::new(membership, user?.into_inner()))).collect())
    }

    async fn require(&self, roster: &Roster, id: MembershipId) -> Result<Stored<Membership>> {
        let not_found = || Error::not_found("member_not_found", "Membro não encontrado.");
        let all = memberships_of(&self.platform, roster.tenant).await?;
        let user = all.iter().find(|member| member.id == id).ok_or_else(not_found)?.user;
        self.platform.get::<Membership>(&(roster.tenant, user)).await?.filter(|it| it.id == id).ok_or_else(not_found)
    }
}

fn welcome(tx: &mut Tx<'_>, user: &User, tenant: &str) {
    if user.password_hash.is_none() && user.sso.is_none() {
        ask_for_link(tx, &user.email, Occasion::Invitation(tenant.to_owned()));
    } else if !user.deactivated {
        let subject = format!("Esteira: Convite para {tenant}");
        let text = format!("Você recebeu acesso a {tenant}. Entre com a conta que você já tem.\n");
        mail::queue(tx, Mail { id: tx.db().clock().new_id(), to: user.email.clone(), subject, text });
    }
}

/// Commit `tx` with the new membership.
async fn join(mut tx: Tx<'_>, tenant: TenantId, user: User, role: Role) -> Result<MemberView> {
    if tx.db().get::<Membership>(&(tenant, user.id)).await?.is_some() {
        return Err(Error::conflict("already_member", "O usuário já é membro deste tenant."));
    }
    trail::also_in_tenant(tenant);
    trail::note(&MemberChange { role: Some(role), ..Default::default() });
    let (id, clearance, process_roles) = (tx.db().clock().new_id(), Default::default(), Default::default());
    let membership = tx.insert(Membership { id, tenant, user: user.id, role, clearance, process_roles });
    tx.commit().await.map(|()| MemberView::new(membership, user))
}
