//! An invitation tells the tenant nothing of the account behind an address, not even whether there was one.

use esteira_core::{Result, TenantId, UserId};
use esteira_outbound::mail::{self, Mail};
use esteira_store::trail::{self, Change, Verb};
use esteira_store::{Db, Tx, retry};

use super::records::{Invitee, Membership};
use super::service::already_member;
use super::views::{Invitation, MemberView};
use crate::recovery::{Occasion, ask_for_link};
use crate::tenants::Tenant;
use crate::users::{User, find_by_email, require_user};

/// An admin never chooses anyone's password: the account is the person's own, and other tenants may add it too.
pub(super) async fn invite(platform: &Db, tenant: &Tenant, new: &Invitation) -> Result<MemberView> {
    let mut tx = platform.tx();
    let user = match find_by_email(platform, &new.email).await? {
        Some(user) => user.into_inner(),
        None => {
            let user = User::new(platform, &new.email, &new.first_name, &new.last_name);
            User { name_is_provisional: true, ..user }.insert(&mut tx)
        }
    };
    let (mut member, action) = match platform.get::<Membership>(&(tenant.id, user.id)).await? {
        Some(member) if member.pending.is_none() => return Err(already_member()),
        Some(member) => (member, Verb::Updated),
        None => (platform.draft(Membership::new(platform, tenant.id, user.id, new.role)), Verb::Created),
    };
    let (email, first_name, last_name) = (user.email.clone(), new.first_name.clone(), new.last_name.clone());
    member.pending = Some(Invitee { email, first_name, last_name });
    member.role = new.role;
    veil_if_pending(&member, action);
    welcome(&mut tx, &user, &tenant.name);
    tx.save(&member);
    tx.commit().await.map(|()| MemberView::new(member.into_inner(), user))
}

/// A membership's key has the user's id, which tells when the account was made.
pub(super) fn veil_if_pending(member: &Membership, action: Verb) {
    if member.pending.is_some() {
        trail::veil(Change { action, kind: "invitation".into(), id: member.id.to_string() });
    }
}

/// Ends a pending membership's wait, if there is one. The answer is then the user, who may have got its name.
pub async fn accept_invitation(platform: &Db, tenant: TenantId, user: UserId) -> Result<Option<User>> {
    retry(|| async {
        let Some(mut member) = platform.get::<Membership>(&(tenant, user)).await? else { return Ok(None) };
        let Some(Invitee { first_name, last_name, .. }) = member.pending.take() else { return Ok(None) };
        let (mut tx, mut user) = (platform.tx(), require_user(platform, user).await?);
        if user.name_is_provisional {
            user.rename(&Some(first_name), &Some(last_name.unwrap_or_default()));
            tx.save(&user);
        }
        tx.save(&member);
        trail::also_in_tenant(tenant);
        tx.commit().await.map(|()| Some(user.into_inner()))
    })
    .await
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
