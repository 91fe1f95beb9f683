use std::sync::Arc;

use esteira_core::patch::set;
use esteira_core::rights::SuperAdmin;
use esteira_core::{Error, Result, UserId, Valid, normal_name};
use esteira_store::{Db, Page, PageRequest, Tx, retry, trail};

use super::records::{EmailClaim, FirstAdmin, Standing, USERS, User, require_user};
use super::views::{NewPassword, NewUser, UserChange, UserView};
use crate::Authenticator;
use crate::listing::{CREATED_AT, Search, SortField, is_by_creation, sorted_page};
use crate::passwords::Passwords;
use crate::sessions::require_live_session;

const SORT_FIELDS: &[SortField<(UserId, String)>] = &[
    ("email", |(_, text)| text.clone()),
    ("firstName", |(_, text)| text.split_once(' ').unwrap_or_default().1.to_owned()),
];

pub struct Users {
    platform: Db,
    passwords: Passwords,
    authenticator: Arc<Authenticator>,
}

impl Users {
    pub(crate) fn new(platform: Db, passwords: Passwords, authenticator: Arc<Authenticator>) -> Self {
        Self { platform, passwords, authenticator }
    }

    pub async fn create(&self, admin: &SuperAdmin, new: Valid<NewUser>) -> Result<UserView> {
        require_live_session(&self.platform, admin).await?;
        let hash = self.passwords.hash(new.password.clone()).await?;
        retry(|| async {
            self.require_free(&normal_name(&new.email)).await?;
            let mut tx = self.platform.tx();
            let user = self.account(&new, &hash).insert(&mut tx);
            tx.commit().await.map(|()| user.into())
        })
        .await
    }

    pub async fn list(&self, _: &SuperAdmin, search: &Search, request: &PageRequest) -> Result<Page<UserView>> {
        let (lists, wanted) = ([USERS.of(())], search.wanted().unwrap_or_default());
        let matches = |(_, text): &(UserId, String)| text.contains(&wanted);
        let rows = if !is_by_creation(request) {
            let all = self.platform.all_rows(USERS.of(())).await?;
            sorted_page(all.into_iter().filter(matches).collect(), SORT_FIELDS, request)?
        } else if wanted.is_empty() {
            self.platform.page(&lists, CREATED_AT, request).await?
        } else {
            self.platform.page_where(&lists, CREATED_AT, request, matches).await?
        };
        Ok(self.platform.records_of::<User>(rows.map(|(id, _)| id)).await?.map(Into::into))
    }

    pub async fn get(&self, _: &SuperAdmin, id: UserId) -> Result<UserView> {
        Ok(require_user(&self.platform, id).await?.into_inner().into())
    }

    pub async fn change(&self, admin: &SuperAdmin, id: UserId, change: Valid<UserChange>) -> Result<UserView> {
        require_live_session(&self.platform, admin).await?;
        trail::note(&*change);
        retry(|| async {
            let (mut tx, mut user) = (self.platform.tx(), require_user(&self.platform, id).await?);
            let before = user.standing();
            if user.super_admin && [change.active, change.super_admin].contains(&Some(false)) {
                self.keep_one_super_admin(&mut tx, admin, id).await?;
            }
            let new_email = change.email.as_deref().map(normal_name).filter(|email| *email != user.email);
            if new_email.is_some() || change.active == Some(false) {
                user.sso = None;
                user.revoke_credentials();
            }
            if let Some(email) = new_email {
                self.require_free(&email).await?;
                let old = self.platform.get::<EmailClaim>(&user.email).await?;
                old.iter().for_each(|claim| tx.delete(claim));
                user.email = tx.insert(EmailClaim { email, user: id }).email;
            }
            user.rename(&change.first_name, &change.last_name);
            set(&mut user.deactivated, &change.active.map(|active| !active));
            set(&mut user.super_admin, &change.super_admin);
            tx.save(&user);
            tx.commit().await?;
            self.forget_if_changed(before, &user);
            Ok(user.into_inner().into())
        })
        .await
    }

    pub async fn set_password(&self, admin: &SuperAdmin, id: UserId, new: Valid<NewPassword>) -> Result<()> {
        require_live_session(&self.platform, admin).await?;
        let hash = self.passwords.hash(new.into_inner().password).await?;
        let set = self.update(id, |user| {
            user.set_password(&hash);
            Ok(())
        });
        set.await.map(drop)
    }

    pub async fn has_first_admin(&self) -> Result<bool> {
        Ok(self.platform.get::<FirstAdmin>(&()).await?.is_some())
    }

    /// Make the super admin of a new installation. None when it has had one already.
    pub async fn create_first_admin(&self, new: Valid<NewUser>) -> Result<Option<UserView>> {
        let hash = self.passwords.hash(new.password.clone()).await?;
        retry(|| async {
            if self.has_first_admin().await? {
                return Ok(None);
            }
            let mut tx = self.platform.tx();
            let user = User { super_admin: true, ..self.account(&new, &hash) }.insert(&mut tx);
            tx.insert(FirstAdmin { user: user.id });
            tx.commit().await.map(|()| Some(user.into()))
        })
        .await
    }

    /// For any change but that of the address.
    pub(crate) async fn update(&self, id: UserId, change: impl Fn(&mut User) -> Result<()>) -> Result<User> {
        retry(|| async {
            let mut user = require_user(&self.platform, id).await?;
            let before = user.standing();
            change(&mut user)?;
            self.platform.save(&user).await?;
            self.forget_if_changed(before, &user);
            Ok(user.into_inner())
        })
        .await
    }

    /// Anyone may rename themselves, which must not make every caller be looked up again.
    fn forget_if_changed(&self, before: Standing, user: &User) {
        if before != user.standing() {
            self.authenticator.forget();
        }
    }

    /// Whoever removes a super admin must still be one in that commit, so two cannot remove each other.
    async fn keep_one_super_admin(&self, tx: &mut Tx<'_>, admin: &SuperAdmin, removed: UserId) -> Result<()> {
        let remover = require_user(&self.platform, admin.user).await?;
        if remover.id == removed || remover.deactivated || !remover.super_admin {
            let message = "Só outro Super Admin ativo pode desativar ou rebaixar esta conta.";
            return Err(Error::conflict("last_super_admin", message));
        }
        tx.save(&remover);
        Ok(())
    }

    async fn require_free(&self, email: &String) -> Result<()> {
        match self.platform.get::<EmailClaim>(email).await? {
            Some(_) => Err(Error::conflict("email_taken", "E-mail já cadastrado.")),
            None => Ok(()),
        }
    }

    fn account(&self, new: &NewUser, hash: &str) -> User {
        let user = User::new(&self.platform, &new.email, &new.first_name, &new.last_name);
        User { password_hash: Some(hash.to_owned()), ..user }
    }
}
