use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use esteira_core::rights::TenantAccess;
use esteira_core::{Error, RecentCredentials, Result, TenantId, secret};
use esteira_http::{ApiError, bearer};
use esteira_store::{Db, Storage, Stored};
use jiff::Timestamp;

use crate::registry::{Bot, BotSecret, require_bot};
use crate::runs::{Run, RunId, run_not_found};

/// A program that has presented a bot's secret.
#[derive(Clone)]
pub struct Agent {
    tenant: TenantId,
    pub(crate) bot: Arc<Bot>,
}

impl Agent {
    pub fn bot_key(&self) -> &str {
        &self.bot.key
    }

    /// A run of this agent's own bot. Another bot's does not exist for it.
    pub(crate) async fn run(&self, db: &Db, id: RunId) -> Result<Stored<Run>> {
        db.get::<Run>(&id).await?.filter(|run| run.bot == self.bot.key).ok_or_else(run_not_found)
    }
}

impl TenantAccess for Agent {
    fn tenant_id(&self) -> TenantId {
        self.tenant
    }
}

impl TenantAccess for BotSecret {
    fn tenant_id(&self) -> TenantId {
        self.tenant
    }
}

impl<Group: AsRef<Secrets> + Send + Sync> FromRequestParts<Arc<Group>> for Agent {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, group: &Arc<Group>) -> Result<Self, ApiError> {
        Ok((**group).as_ref().authenticate(bearer(&parts.headers)?).await?)
    }
}

/// Tells whether a tenant has been suspended, which another group decides.
#[async_trait]
pub trait Standing: Send + Sync {
    async fn is_active(&self, tenant: TenantId) -> Result<bool>;
}

/// Checks `hb_` secrets. A group that agents call offers it through `AsRef`.
pub struct Secrets {
    storage: Storage,
    standing: Arc<dyn Standing>,
    recent: RecentCredentials<Agent>,
}

impl Secrets {
    pub fn new(storage: Storage, standing: Arc<dyn Standing>) -> Self {
        Self { storage, standing, recent: RecentCredentials::default() }
    }

    /// After a bot has changed, so that at least this server acts on it at once.
    pub(crate) fn forget(&self) {
        self.recent.forget_all();
    }

    async fn authenticate(&self, secret: &str) -> Result<Agent> {
        let now = self.storage.clock().now();
        if let Some(agent) = self.recent.get(secret, now) {
            return Ok(agent);
        }
        let refused = || Error::unauthenticated("secret_invalid", "Client secret inválido ou inativo.");
        let found = self.storage.platform().get::<BotSecret>(&secret::digest(secret)).await?.ok_or_else(refused)?;
        let bot = require_bot(&self.storage.tenant(&*found), &found.bot).await?.into_inner();
        if !bot.enabled || !self.standing.is_active(found.tenant).await? {
            return Err(refused());
        }
        let agent = Agent { tenant: found.tenant, bot: Arc::new(bot) };
        self.recent.put(secret, agent.clone(), now, Timestamp::MAX);
        Ok(agent)
    }
}
