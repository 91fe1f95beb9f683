use std::sync::Arc;

use esteira_core::rights::{Admin, Manager, TenantAccess};
use esteira_core::{Error, Result, Valid, secret, valid};
use esteira_store::{Page, PageRequest, Storage, Stored, Tx, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{BOTS, Bot, BotSecret, require_bot};
use crate::Secrets;

const LONGEST_SILENCE: u32 = 7 * 24 * 60 * 60;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewBot {
    #[garde(custom(valid::slug))]
    pub key: String,
    #[garde(custom(valid::name))]
    pub name: String,
    /// A claimed run that is silent for this long fails. By default 120 for SDK agents and 3,600 for others.
    #[garde(range(min = 1, max = LONGEST_SILENCE))]
    pub silence_timeout_seconds: Option<u32>,
}

/// A field that is left out stays as it is.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BotChange {
    #[garde(inner(custom(valid::name)))]
    name: Option<String>,
    /// A disabled bot's secret is refused. Its runs stay in the queue.
    #[garde(skip)]
    enabled: Option<bool>,
    /// Null goes back to the default. It applies to runs claimed from now on.
    #[serde(default, deserialize_with = "esteira_core::patch::present")]
    #[garde(inner(range(min = 1, max = LONGEST_SILENCE)))]
    #[schema(value_type = Option<u32>)]
    silence_timeout_seconds: Option<Option<u32>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BotView {
    key: String,
    name: String,
    enabled: bool,
    silence_timeout_seconds: Option<u32>,
    created_at: Timestamp,
}

impl From<Bot> for BotView {
    fn from(Bot { key, name, enabled, silence_timeout_seconds, created, .. }: Bot) -> Self {
        Self { key, name, enabled, silence_timeout_seconds, created_at: created }
    }
}

#[derive(Serialize, ToSchema)]
pub struct BotWithSecret {
    #[serde(flatten)]
    bot: BotView,
    /// Shown this once: only its digest is kept.
    pub secret: String,
}

pub struct Registry {
    storage: Storage,
    secrets: Arc<Secrets>,
}

impl Registry {
    pub(crate) fn new(storage: Storage, secrets: Arc<Secrets>) -> Self {
        Self { storage, secrets }
    }

    pub async fn create(&self, admin: &Admin, new: Valid<NewBot>) -> Result<BotWithSecret> {
        let db = self.storage.tenant(admin);
        retry(|| async {
            if db.get::<Bot>(&new.key).await?.is_some() {
                return Err(Error::conflict("bot_key_taken", format!("Já existe um bot com a chave '{}'.", new.key)));
            }
            let bot = db.draft(Bot {
                key: new.key.clone(),
                name: new.name.clone(),
                enabled: true,
                silence_timeout_seconds: new.silence_timeout_seconds,
                secret_digest: String::new(),
                created: db.now(),
                forms: Default::default(),
            });
            self.commit_with_new_secret(db.tx(), admin, bot).await
        })
        .await
    }

    /// The old secret stops working within 30 s.
    pub async fn rotate(&self, admin: &Admin, key: &str) -> Result<BotWithSecret> {
        let db = self.storage.tenant(admin);
        let rotated = retry(|| async {
            let (bot, mut tx) = (require_bot(&db, key).await?, db.tx());
            tx.delete(
                &self.storage.platform().get::<BotSecret>(&bot.secret_digest).await?.ok_or_else(Error::contended)?,
            );
            self.commit_with_new_secret(tx, admin, bot).await
        });
        rotated.await.inspect(|_| self.secrets.forget())
    }

    pub async fn change(&self, admin: &Admin, key: &str, change: Valid<BotChange>) -> Result<BotView> {
        let db = self.storage.tenant(admin);
        let changed = retry(|| async {
            let mut bot = require_bot(&db, key).await?;
            bot.name = change.name.as_ref().unwrap_or(&bot.name).clone();
            bot.enabled = change.enabled.unwrap_or(bot.enabled);
            bot.silence_timeout_seconds = change.silence_timeout_seconds.unwrap_or(bot.silence_timeout_seconds);
            db.save(&bot).await.map(|()| bot.into_inner().into())
        });
        changed.await.inspect(|_| self.secrets.forget())
    }

    async fn commit_with_new_secret(
        &self,
        mut tx: Tx<'_>,
        admin: &Admin,
        mut bot: Stored<Bot>,
    ) -> Result<BotWithSecret> {
        let secret = format!("hb_{}", secret::generate());
        bot.secret_digest = secret::digest(&secret);
        let lookup = BotSecret { digest: bot.secret_digest.clone(), tenant: admin.tenant_id(), bot: bot.key.clone() };
        tx.save(&self.storage.platform().draft(lookup));
        tx.save(&bot);
        tx.commit().await.map(|()| BotWithSecret { bot: bot.into_inner().into(), secret })
    }

    pub async fn get(&self, manager: &Manager, key: &str) -> Result<BotView> {
        Ok(require_bot(&self.storage.tenant(manager), key).await?.into_inner().into())
    }

    pub async fn list(&self, manager: &Manager, request: &PageRequest) -> Result<Page<BotView>> {
        Ok(self.storage.tenant(manager).page_of::<Bot>(&[BOTS.of(())], "createdAt", request).await?.map(Into::into))
    }
}
