use std::sync::Arc;

use esteira_core::patch::set;
use esteira_core::rights::{Admin, TenantAccess};
use esteira_core::{Error, Result, Valid};
use esteira_store::{Db, retry, trail};

use super::records::{ApiKey, ApiKeyId, KEYS};
use super::views::{KeyChange, KeyView, NewKey};
use crate::Authenticator;
use crate::sessions::require_live_session;

const DEFAULT_RATE_LIMIT: u32 = 100;

pub struct Keys {
    platform: Db,
    authenticator: Arc<Authenticator>,
}

impl Keys {
    pub(crate) fn new(platform: Db, authenticator: Arc<Authenticator>) -> Self {
        Self { platform, authenticator }
    }

    pub async fn create(&self, admin: &Admin, new: Valid<NewKey>) -> Result<KeyView> {
        require_live_session(&self.platform, admin).await?;
        trail::note(&*new);
        let new = new.into_inner();
        let mut key = self.platform.draft(ApiKey {
            id: self.platform.clock().new_id(),
            tenant: admin.tenant_id(),
            name: new.name,
            digest: String::new(),
            scopes: new.scopes,
            rate_limit_per_minute: new.rate_limit_per_minute.unwrap_or(DEFAULT_RATE_LIMIT),
            role: new.role.unwrap_or_default(),
            clearance: new.clearance.unwrap_or_default(),
            created: self.platform.now(),
            created_by: admin.user,
            revoked: None,
        });
        let secret = key.renew();
        retry(|| self.platform.save(&key)).await?;
        Ok(KeyView::new(key.into_inner(), Some(secret)))
    }

    /// Newest first.
    pub async fn list(&self, admin: &Admin) -> Result<Vec<KeyView>> {
        let ids = self.platform.all_rows(KEYS.of(admin.tenant_id())).await?;
        Ok(self.platform.existing(&ids).await?.into_iter().rev().map(|key| KeyView::new(key, None)).collect())
    }

    pub async fn change(&self, admin: &Admin, id: ApiKeyId, change: Valid<KeyChange>) -> Result<KeyView> {
        require_live_session(&self.platform, admin).await?;
        trail::note(&*change);
        self.update(admin, id, |key| {
            set(&mut key.name, &change.name);
            set(&mut key.scopes, &change.scopes);
            set(&mut key.rate_limit_per_minute, &change.rate_limit_per_minute);
            set(&mut key.role, &change.role);
            set(&mut key.clearance, &change.clearance);
            None
        })
        .await
    }

    /// The id stays, and with it the key's idempotency keys: a start repeated with the new secret is not doubled.
    pub async fn rotate(&self, admin: &Admin, id: ApiKeyId) -> Result<KeyView> {
        require_live_session(&self.platform, admin).await?;
        self.update(admin, id, |key| Some(key.renew())).await
    }

    pub async fn revoke(&self, admin: &Admin, id: ApiKeyId) -> Result<()> {
        let revoke = |key: &mut ApiKey| {
            key.revoked = Some(self.platform.now());
            None
        };
        self.update(admin, id, revoke).await.map(drop)
    }

    /// `change` returns the new secret, if it makes one.
    async fn update(
        &self,
        admin: &Admin,
        id: ApiKeyId,
        change: impl Fn(&mut ApiKey) -> Option<String>,
    ) -> Result<KeyView> {
        retry(|| async {
            let key = self.platform.get::<ApiKey>(&id).await?.filter(|key| key.tenant == admin.tenant_id());
            let mut key = key.ok_or_else(|| Error::not_found("api_key_not_found", "Chave de API não encontrada."))?;
            if key.revoked.is_some() {
                return Err(Error::conflict("api_key_revoked", "Esta chave de API já foi revogada."));
            }
            let secret = change(&mut key);
            self.platform.save(&key).await?;
            self.authenticator.forget();
            Ok(KeyView::new(key.into_inner(), secret))
        })
        .await
    }
}
