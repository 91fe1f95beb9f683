//! `Idempotency-Key`: a request that is sent again does nothing more, and answers the same instance.

use std::time::Duration;

use axum::http::HeaderMap;
use esteira_core::{Error, Result, UserId, later, secret};
use esteira_store::{Db, Record, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::InstanceRef;

const LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    caller: UserId,
    key: String,
    request_digest: String,
    instance: InstanceRef,
    expires: Timestamp,
}

impl Record for Receipt {
    const KIND: &'static str = "start-receipt";
    type Id = (UserId, String);

    fn id(&self) -> Self::Id {
        (self.caller, self.key.clone())
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

pub fn idempotency_key(headers: &HeaderMap) -> Option<&str> {
    headers.get("idempotency-key").map(|key| key.to_str().unwrap_or_default())
}

/// A request, if it came with a key.
pub struct Once(Option<((UserId, String), String)>);

impl Once {
    pub fn new(caller: UserId, key: Option<&str>, request: &impl Serialize) -> Result<Self> {
        let Some(key) = key else { return Ok(Self(None)) };
        if !(1..=255).contains(&key.len()) {
            return Err(Error::invalid_field("Idempotency-Key", "use de 1 a 255 caracteres ASCII"));
        }
        let digest = secret::digest(serde_json::to_vec(request).map_err(Error::internal)?);
        Ok(Self(Some(((caller, key.to_owned()), digest))))
    }

    /// The instance that it answered before.
    pub async fn earlier(&self, db: &Db) -> Result<Option<InstanceRef>> {
        let Some((id, digest)) = &self.0 else { return Ok(None) };
        match db.get::<Receipt>(id).await? {
            Some(earlier) if earlier.request_digest != *digest => {
                Err(Error::conflict("idempotency_key_reused", "Esta Idempotency-Key já foi usada com outro corpo."))
            }
            earlier => Ok(earlier.map(|earlier| earlier.instance)),
        }
    }

    pub fn note(&self, tx: &mut Tx<'_>, instance: InstanceRef) {
        if let Some(((caller, key), request_digest)) = self.0.clone() {
            tx.insert(Receipt { caller, key, request_digest, instance, expires: later(tx.db().now(), LIFE) });
        }
    }
}
