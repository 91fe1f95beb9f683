use std::sync::Arc;

use async_trait::async_trait;
use esteira_core::{Caller, Credential, Error, RecentCredentials, Result, Seat, UserId};
use esteira_http::Authenticate;
use esteira_store::{Db, Storage, Stored};
use jiff::Timestamp;

use crate::keys::{self, Allowance, Allowances, Scopes};
use crate::members::seat_of;
use crate::tenants::require_tenant;
use crate::tokens::{Purpose, Tokens};
use crate::users::User;

/// Checks an access token or an API key, and that its holder still stands in its tenant. Every route group uses it.
pub struct Authenticator {
    platform: Db,
    pub(crate) tokens: Tokens,
    people: RecentCredentials<Arc<Caller>>,
    keys: RecentCredentials<Arc<KnownKey>>,
    allowances: Allowances,
}

struct KnownKey {
    caller: Arc<Caller>,
    scopes: Scopes,
    allowance: Arc<Allowance>,
}

impl Authenticator {
    pub fn new(storage: &Storage, tokens: Tokens) -> Self {
        Self {
            platform: storage.platform(),
            tokens,
            people: Default::default(),
            keys: Default::default(),
            allowances: Default::default(),
        }
    }

    /// After someone's standing has changed, so that at least this server acts on it at once.
    pub(crate) fn forget(&self) {
        self.people.forget_all();
        self.keys.forget_all();
    }

    async fn look_up_person(&self, token: &str, now: Timestamp) -> Result<Arc<Caller>> {
        let claims = self.tokens.verify(token, Purpose::Access, now)?;
        let revoked = || Error::unauthenticated("access_revoked", "O acesso deste token foi revogado.");
        let user = self.platform.get::<User>(&claims.sub).await?.map(Stored::into_inner);
        let user = user.filter(|user| user.honours(claims.generation)).ok_or_else(revoked)?;
        let seat = match &claims.tenant {
            Some(slug) => Some(seat_of(&self.platform, &user, slug).await?.map_err(|_| revoked())?),
            None => None,
        };
        let User { id, email, super_admin, .. } = user;
        let caller =
            Arc::new(Caller { user: id, email, credential: Credential::Session(claims.sid), super_admin, seat });
        self.people.put(token, caller.clone(), now, Timestamp::from_second(claims.exp).unwrap_or(now));
        Ok(caller)
    }

    async fn look_up_key(&self, secret: &str, now: Timestamp) -> Result<Arc<KnownKey>> {
        let refused = || Error::unauthenticated("api_key_invalid", "Chave de API inválida ou inativa.");
        let key = keys::find_by_secret(&self.platform, secret).await?.ok_or_else(refused)?;
        let tenant = require_tenant(&self.platform, key.tenant).await?;
        if !tenant.is_active() {
            return Err(refused());
        }
        let seat =
            Seat { tenant: tenant.selected()?, role: key.role.into(), clearance: key.clearance, process_roles: vec![] };
        let allowance = self.allowances.of(&key).await?;
        let (user, credential) = (UserId(key.id.0), Credential::ApiKey { name: key.name });
        let caller = Arc::new(Caller { user, email: String::new(), credential, super_admin: false, seat: Some(seat) });
        let known = Arc::new(KnownKey { caller, scopes: key.scopes, allowance });
        self.keys.put(secret, known.clone(), now, Timestamp::MAX);
        Ok(known)
    }
}

#[async_trait]
impl Authenticate for Authenticator {
    async fn authenticate(&self, token: &str) -> Result<Arc<Caller>> {
        let now = self.platform.now();
        match self.people.get(token, now) {
            Some(caller) => Ok(caller),
            None => Box::pin(self.look_up_person(token, now)).await,
        }
    }

    async fn admit_key(&self, secret: &str, method: &str) -> Result<Arc<Caller>> {
        let now = self.platform.now();
        let key = match self.keys.get(secret, now) {
            Some(key) => key,
            None => Box::pin(self.look_up_key(secret, now)).await?,
        };
        key.scopes.admit(method)?;
        key.allowance.spend(&self.platform).await?;
        Ok(key.caller.clone())
    }
}
