use esteira_core::rights::{Admin, Manager, TenantAccess};
use esteira_core::{Error, Result, Valid, secret, valid};
use esteira_store::{Page, PageRequest, Storage, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{BOTS, Bot, BotSecret, require_bot};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewBot {
    #[garde(custom(valid::slug))]
    pub key: String,
    #[garde(custom(valid::name))]
    pub name: String,
    /// A claimed run that is silent for this long fails. By default 120 for SDK agents and 3,600 for others.
    #[garde(range(min = 1, max = 604_800))]
    pub silence_timeout_seconds: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BotView {
    key: String,
    name: String,
    silence_timeout_seconds: Option<u32>,
    created_at: Timestamp,
}

impl From<Bot> for BotView {
    fn from(Bot { key, name, silence_timeout_seconds, created, .. }: Bot) -> Self {
        Self { key, name, silence_timeout_seconds, created_at: created }
    }
}

#[derive(Serialize, ToSchema)]
pub struct CreatedBot {
    #[serde(flatten)]
    bot: BotView,
    /// Shown this once: only its digest is kept.
    pub secret: String,
}

pub struct Registry {
    storage: Storage,
}

impl Registry {
    pub(crate) fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn create(&self, admin: &Admin, new: Valid<NewBot>) -> Result<CreatedBot> {
        let (db, secret) = (self.storage.tenant(admin), format!("hb_{}", secret::generate()));
        let digest = secret::digest(&secret);
        let bot = retry(|| async {
            if db.get::<Bot>(&new.key).await?.is_some() {
                return Err(Error::conflict("bot_key_taken", format!("Já existe um bot com a chave '{}'.", new.key)));
            }
            let mut tx = db.tx();
            let lookup = BotSecret { digest: digest.clone(), tenant: admin.tenant_id(), bot: new.key.clone() };
            tx.save(&self.storage.platform().draft(lookup));
            let bot = tx.insert(Bot {
                key: new.key.clone(),
                name: new.name.clone(),
                silence_timeout_seconds: new.silence_timeout_seconds,
                secret_digest: digest.clone(),
                created: db.now(),
            });
            tx.commit().await.map(|()| bot)
        })
        .await?;
        Ok(CreatedBot { bot: bot.into(), secret })
    }

    pub async fn get(&self, manager: &Manager, key: &str) -> Result<BotView> {
        require_bot(&self.storage.tenant(manager), key).await.map(Into::into)
    }

    pub async fn list(&self, manager: &Manager, request: &PageRequest) -> Result<Page<BotView>> {
        Ok(self.storage.tenant(manager).page_of::<Bot>(&[BOTS.of(())], "createdAt", request).await?.map(Into::into))
    }
}
