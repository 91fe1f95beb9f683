//! Turns a notice into each member's notification and mail, once.

use std::collections::BTreeSet;
use std::sync::Arc;

use esteira_core::{Error, Result, Role, TenantId, UserId};
use esteira_events::{Delivery, Notice, NoticeKind, Recipient, notify};
use esteira_outbound::mail::{self, Mail};
use esteira_store::work::Job;
use esteira_store::{Db, Tx, retry};

use super::preferences::{ChannelsByType, Preferences};
use super::records::Notification;
use crate::members::{HOLDERS, Membership, memberships_of};
use crate::tenants::{Tenant, require_tenant};
use crate::users::{EmailClaim, User};

/// Each takes four of a commit's hundred writes.
const PEOPLE_A_COMMIT: usize = 20;

pub async fn deliver(platform: Arc<Db>, job: Job<Delivery>) -> Result<()> {
    let tenant = job.db.tenant_id().ok_or_else(|| Error::internal("a notice belongs to no tenant"))?;
    let tenant = require_tenant(&platform, tenant).await?;
    let Delivery { id, notice, to, after } = &job.work;
    let mut left = resolve(&platform, tenant.id, to).await?.into_iter().filter(|user| Some(*user) > *after);
    let batch: Vec<_> = left.by_ref().take(PEOPLE_A_COMMIT).collect();
    let rest =
        left.next().map(|_| Delivery { id: *id, notice: notice.clone(), to: to.clone(), after: batch.last().copied() });
    let places: Vec<_> = batch.iter().map(|user| (tenant.id, *user)).collect();
    let members: Vec<_> = platform.existing::<Membership>(&places).await?.iter().map(|member| member.user).collect();
    let (users, preferences) =
        tokio::try_join!(platform.existing::<User>(&members), job.db.existing::<Preferences>(&members))?;
    let is_for_people = to.iter().any(|recipient| !matches!(recipient, Recipient::Role(_)));
    let reaches_nobody =
        is_for_people && after.is_none() && rest.is_none() && users.iter().all(|user| user.deactivated);
    let unchosen = ChannelsByType::default();
    retry(|| async {
        let mut tx = job.db.tx();
        for user in users.iter().filter(|user| !user.deactivated) {
            let chosen = preferences.iter().find(|it| it.user == user.id).map_or(&unchosen, |it| &it.chosen);
            tell(&mut tx, &tenant, user, notice, chosen);
        }
        if reaches_nobody && matches!(notice.kind, NoticeKind::TaskAssigned | NoticeKind::TaskOffered) {
            let (title, text) =
                ("Tarefa sem responsável ativo".to_owned(), format!("{}\n{}", notice.title, notice.text));
            let orphaned = Notice { kind: NoticeKind::TaskOffered, title, text, resource: notice.resource.clone() };
            notify(&mut tx, [Role::Admin, Role::Manager].map(Recipient::Role), orphaned);
        }
        rest.iter().for_each(|rest| tx.schedule(job.db.now(), rest));
        job.finish(tx).await
    })
    .await
}

/// The users that `to` names, members or not.
async fn resolve(platform: &Db, tenant: TenantId, to: &[Recipient]) -> Result<BTreeSet<UserId>> {
    let (mut users, mut emails, mut roles) = (BTreeSet::new(), Vec::new(), Vec::new());
    for recipient in to {
        match recipient {
            Recipient::User(user) => drop(users.insert(*user)),
            Recipient::Email(email) => emails.push(email.clone()),
            Recipient::ProcessRole(name) => users.extend(platform.all_rows(HOLDERS.of((tenant, name))).await?),
            Recipient::Role(role) => roles.push(*role),
        }
    }
    users.extend(platform.existing::<EmailClaim>(&emails).await?.iter().map(|claim| claim.user));
    if !roles.is_empty() {
        let members = memberships_of(platform, tenant).await?;
        users.extend(members.iter().filter(|member| roles.contains(&member.role)).map(|member| member.user));
    }
    Ok(users)
}

fn tell(tx: &mut Tx<'_>, tenant: &Tenant, user: &User, notice: &Notice, chosen: &ChannelsByType) {
    let (channels, clock) = (chosen.of(notice.kind), tx.db().clock());
    if channels.in_app {
        let (id, notice) = (clock.new_id(), notice.clone());
        tx.insert(Notification { id, user_id: user.id, notice, created_at: clock.now(), read_at: None });
    }
    // A suspended tenant's members could neither act on a mail nor turn it off.
    if channels.email && tenant.is_active() {
        let Notice { title, text, .. } = notice;
        let text = format!(
            "{title}\n\n{text}\n\n-- \nEsteira, {}. Para não receber mensagens como esta, mude as suas preferências de \
             notificação.\n",
            tenant.name
        );
        let subject = format!("[{}] {title}", tenant.name);
        mail::queue(tx, Mail { id: clock.new_id(), to: user.email.clone(), subject, text });
    }
}
