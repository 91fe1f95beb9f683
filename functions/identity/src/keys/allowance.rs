//! A key's requests in each minute of the clock, counted in the store so that the limit holds across servers.

use std::sync::Arc;
use std::time::Duration;

use esteira_core::{Error, ErrorKind, Result, later};
use esteira_store::Db;
use parking_lot::Mutex;
use quick_cache::sync::Cache;

use super::records::{ApiKey, ApiKeyId};

/// A server takes this share of the limit at a time, so a busy key costs about this many writes a minute.
/// What a server takes and does not use is lost: the limit may come a little early, but never late.
const SHARES: u32 = 100;

const MOST_KEYS: usize = 10_000;

/// By key and limit. They outlive the cached credentials, since a share that is dropped is lost.
pub struct Allowances(Cache<(ApiKeyId, u32), Arc<Allowance>>);

impl Default for Allowances {
    fn default() -> Self {
        Self(Cache::new(MOST_KEYS))
    }
}

impl Allowances {
    pub async fn of(&self, key: &ApiKey) -> Result<Arc<Allowance>> {
        let (key, limit) = (key.id, key.rate_limit_per_minute);
        let new = async { Ok(Arc::new(Allowance { key, limit, share: Mutex::default() })) };
        self.0.get_or_insert_async(&(key, limit), new).await
    }
}

pub struct Allowance {
    key: ApiKeyId,
    limit: u32,
    share: Mutex<Share>,
}

#[derive(Default)]
struct Share {
    minute: u32,
    left: u32,
    /// The store has none left for this minute, so a flood of refused requests does not reach it.
    last: bool,
}

impl Allowance {
    pub async fn spend(&self, platform: &Db) -> Result<()> {
        if self.limit == 0 {
            return Ok(());
        }
        let now = platform.now();
        let minute = (now.as_second() / 60) as u32;
        loop {
            {
                let mut share = self.share.lock();
                if share.minute < minute {
                    *share = Share { minute, ..Share::default() };
                }
                if share.left > 0 {
                    share.left -= 1;
                    return Ok(());
                } else if share.last {
                    let message = "Rate limit exceeded for this API Key.";
                    return Err(Error::new(ErrorKind::TooMany, "rate_limited", message).terse());
                }
            }
            let (limit, size) = (i64::from(self.limit), i64::from((self.limit / SHARES).max(1)));
            let expires = later(now, Duration::from_secs(120));
            let taken = platform.tally("key-requests", (self.key, minute), size, expires).await?;
            let granted = (limit - (taken - size)).clamp(0, size) as u32;
            let mut share = self.share.lock();
            if share.minute == minute {
                share.left += granted.saturating_sub(1);
                share.last |= granted == 0;
            }
            if granted > 0 {
                return Ok(());
            }
        }
    }
}
