//! Signed URLs: what one allows is spelled out in it, under a MAC that only this server can make.

use std::time::Duration;

use esteira_core::{Clock, Error, Result, later};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

pub const PREFIX: &str = "/files";

/// What a URL allows on its key.
#[derive(Serialize, Deserialize)]
pub struct Grant {
    #[serde(rename = "type")]
    pub content_type: String,
    /// A PUT of this many bytes; a GET when absent.
    pub length: Option<u64>,
    expires: i64,
    signature: String,
}

#[derive(Clone)]
pub struct UrlSigner {
    public_url: String,
    mac: Hmac<Sha256>,
    clock: Clock,
}

impl UrlSigner {
    pub fn new(public_url: &str, signing_key: &str, clock: Clock) -> Result<Self> {
        // The prefix makes this another key than the one that signs tokens.
        let mac = Hmac::new_from_slice(format!("files:{signing_key}").as_bytes()).map_err(Error::internal)?;
        Ok(Self { public_url: public_url.trim_end_matches('/').to_owned(), mac, clock })
    }

    pub(super) fn url(&self, key: &str, content_type: &str, length: Option<u64>, life: Duration) -> Result<String> {
        let expires = later(self.clock.now(), life).as_second();
        let mut grant = Grant { content_type: content_type.to_owned(), length, expires, signature: String::new() };
        grant.signature = hex::encode(self.mac_of(key, &grant).finalize().into_bytes());
        let query = serde_urlencoded::to_string(grant).map_err(Error::internal)?;
        Ok(format!("{}{PREFIX}/{key}?{query}", self.public_url))
    }

    /// What the query of a URL allows, if we signed it for this key and it has not expired.
    pub(super) fn check(&self, key: &str, query: &str) -> Option<Grant> {
        let grant: Grant = serde_urlencoded::from_str(query).ok()?;
        self.mac_of(key, &grant).verify_slice(&hex::decode(&grant.signature).ok()?).ok()?;
        (self.clock.now().as_second() < grant.expires).then_some(grant)
    }

    fn mac_of(&self, key: &str, Grant { content_type, length, expires, .. }: &Grant) -> Hmac<Sha256> {
        self.mac.clone().chain_update(format!("{}\n{key}\n{length:?}\n{expires}\n{content_type}", key.len()))
    }
}
