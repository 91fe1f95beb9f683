use std::sync::Arc;

use async_trait::async_trait;
use esteira_core::{Caller, Error, RecentCredentials, Result};
use esteira_http::Authenticate;
use esteira_store::{Db, Storage};
use jiff::Timestamp;

use crate::tenants::seat_of;
use crate::tokens::{Purpose, Tokens};
use crate::users::User;

/// Checks an access token, and that its user still stands in its tenant. Every route group uses it.
pub struct Authenticator {
    platform: Db,
    tokens: Tokens,
    recent: RecentCredentials<Arc<Caller>>,
}

impl Authenticator {
    pub fn new(storage: &Storage, tokens: Tokens) -> Self {
        Self { platform: storage.platform(), tokens, recent: RecentCredentials::default() }
    }

    async fn look_up(&self, token: &str, now: Timestamp) -> Result<Arc<Caller>> {
        let claims = self.tokens.verify(token, Purpose::Access, now)?;
        let revoked = || Error::unauthenticated("access_revoked", "O acesso deste token foi revogado.");
        let user = self.platform.get::<User>(&claims.sub).await?.ok_or_else(revoked)?.into_inner();
        let seat = match &claims.tenant {
            Some(slug) => Some(seat_of(&self.platform, &user, slug).await?.ok_or_else(revoked)?),
            None => None,
        };
        let User { id, email, super_admin, .. } = user;
        let caller = Arc::new(Caller { user: id, email, session: claims.sid, super_admin, seat });
        self.recent.put(token, caller.clone(), now, Timestamp::from_second(claims.exp).unwrap_or(now));
        Ok(caller)
    }
}

#[async_trait]
impl Authenticate for Authenticator {
    async fn authenticate(&self, token: &str) -> Result<Arc<Caller>> {
        let now = self.platform.now();
        match self.recent.get(token, now) {
            Some(caller) => Ok(caller),
            None => Box::pin(self.look_up(token, now)).await,
        }
    }
}
