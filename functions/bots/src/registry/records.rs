use std::collections::BTreeSet;

use esteira_core::{Error, Result, TenantId};
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const BOTS: Index<String> = Index::counted("bots");

#[derive(Serialize, Deserialize)]
pub struct Bot {
    pub key: String,
    pub name: String,
    pub silence_timeout_seconds: Option<u32>,
    pub enabled: bool,
    pub secret_digest: String,
    pub created: Timestamp,
    /// The tasks that have a parameter form, so that queueing any other costs no further read.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub forms: BTreeSet<String>,
}

impl Record for Bot {
    const KIND: &'static str = "bot";
    type Id = String;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([BOTS.of(())], (self.created, &self.key), &self.key);
    }
}

/// Leads from a secret's digest to its bot. It belongs to the platform, since an agent names no tenant.
#[derive(Serialize, Deserialize)]
pub struct BotSecret {
    pub digest: String,
    pub tenant: TenantId,
    pub bot: String,
}

impl Record for BotSecret {
    const KIND: &'static str = "bot-secret";
    type Id = String;

    fn id(&self) -> String {
        self.digest.clone()
    }
}

pub async fn require_bot(db: &Db, key: &str) -> Result<Stored<Bot>> {
    let missing = || Error::not_found("bot_not_found", format!("O bot '{key}' não existe neste tenant."));
    db.get(&key.to_owned()).await?.ok_or_else(missing)
}
