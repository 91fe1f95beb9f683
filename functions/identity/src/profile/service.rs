use std::sync::Arc;

use esteira_core::rights::Account;
use esteira_core::{Error, Result, SessionId, Valid};
use esteira_http::Client;
use esteira_store::trail::Via;
use esteira_store::{Db, retry};

use super::views::{CurrentSession, PasswordChange, ProfileChange, SessionView};
use crate::members::seat_of;
use crate::sessions::{HeldRole, Session, SessionRoll, SessionTokens, Sessions, session_ended};
use crate::tenants::require_tenant;
use crate::users::{UserView, Users, require_user};

pub struct Profile {
    pub platform: Db,
    pub users: Arc<Users>,
    pub sessions: Arc<Sessions>,
}

impl Profile {
    pub async fn get(&self, account: &Account) -> Result<UserView> {
        Ok(require_user(&self.platform, account.user).await?.into_inner().into())
    }

    pub async fn change(&self, account: &Account, change: Valid<ProfileChange>) -> Result<UserView> {
        let renamed = self.users.update(account.user, |user| {
            user.rename(&change.first_name, &change.last_name);
            Ok(())
        });
        renamed.await.map(Into::into)
    }

    /// It ends every session, and begins a new one for the caller.
    pub async fn change_password(
        &self,
        account: &Account,
        change: Valid<PasswordChange>,
        client: &Client,
    ) -> Result<SessionTokens> {
        let check = &self.sessions.check;
        let proved = check.user(&account.email, &change.current_password, client.ip).await?;
        // Not a 401, which clients take as a sign to refresh their token.
        let wrong = || Error::invalid("wrong_password", "A senha atual está incorreta.");
        let generation = proved.filter(|user| user.id == account.user).ok_or_else(wrong)?.generation;
        let hash = check.passwords.hash(change.new_password.clone()).await?;
        let changed = self.users.update(account.user, |user| {
            user.honours(generation).then(|| user.set_password(&hash)).ok_or_else(session_ended)
        });
        let user = changed.await?;
        let seat = match &account.seat {
            Some(seat) => seat_of(&self.platform, &user, &seat.tenant.slug).await?.ok(),
            None => None,
        };
        self.sessions.open(user, Via::Password, client, seat).await
    }

    pub async fn current_session(&self, account: &Account) -> Result<CurrentSession> {
        let seat = account.seat.as_ref();
        let tenant = match seat {
            Some(seat) => Some(require_tenant(&self.platform, seat.tenant.id).await?.into_inner().into()),
            None => None,
        };
        Ok(CurrentSession {
            id: account.session,
            user: self.get(account).await?,
            roles: HeldRole::all(account.super_admin, seat.map(|seat| seat.role)),
            tenant,
            clearance: seat.map(|seat| seat.clearance),
            process_roles: account.process_roles().to_vec(),
        })
    }

    /// Newest first.
    pub async fn sessions(&self, account: &Account) -> Result<Vec<SessionView>> {
        let user = require_user(&self.platform, account.user).await?;
        let ids = self.platform.get::<SessionRoll>(&user.id).await?.map(|roll| roll.into_inner().sessions);
        let sessions = self.platform.existing::<Session>(&ids.unwrap_or_default()).await?.into_iter().rev();
        Ok(sessions.filter(|it| user.honours(it.generation)).map(|it| SessionView::new(it, account)).collect())
    }

    /// Its access tokens last out their hour, but nothing renews them. False when the caller has no such session.
    pub async fn end_session(&self, account: &Account, id: SessionId) -> Result<bool> {
        retry(|| async {
            match self.platform.get::<Session>(&id).await?.filter(|session| session.user == account.user) {
                Some(session) => self.platform.delete(&session).await.map(|()| true),
                None => Ok(false),
            }
        })
        .await
    }

    pub async fn end_all_sessions(&self, account: &Account) -> Result<()> {
        let ended = self.users.update(account.user, |user| {
            user.revoke_credentials();
            Ok(())
        });
        ended.await.map(drop)
    }
}
