//! Adapters that misbehave while a storm lasts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::{Error, Result, random};
use esteira_store::ports::{Blobs, Commit, Dispatcher, Item, Key, Query, Rows, Store, Wake};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use crate::support::World;

#[derive(Default)]
pub struct Weather {
    stormy: AtomicBool,
    calls: AtomicU64,
    deaths: AtomicU64,
}

impl Weather {
    pub fn begin_storm(&self) {
        self.stormy.store(true, Relaxed);
    }

    pub fn end_storm(&self) {
        self.stormy.store(false, Relaxed);
    }

    pub fn is_stormy(&self) -> bool {
        self.stormy.load(Relaxed)
    }

    /// True this many times in a hundred, during the storm.
    pub fn strikes(&self, percent: usize) -> bool {
        self.is_stormy() && random::below(100) < percent
    }

    pub fn totals(&self) -> (u64, u64) {
        (self.calls.load(Relaxed), self.deaths.load(Relaxed))
    }
}

/// One server's way to the shared adapters.
pub struct Link {
    pub world: Arc<World>,
    pub weather: Arc<Weather>,
    /// Whoever runs something on this server drops it when this is cancelled.
    pub dead: CancellationToken,
}

impl Link {
    /// `risk` is the chance in a thousand of each of the four faults.
    async fn carry<T>(&self, risk: usize, call: impl Future<Output = Result<T>>) -> Result<T> {
        let travel = || tokio::time::sleep(Duration::from_millis(1 + random::below(3) as u64));
        self.weather.calls.fetch_add(1, Relaxed);
        travel().await;
        let fault = if self.weather.is_stormy() { random::below(1_000) / risk } else { usize::MAX };
        match fault {
            0 => self.die().await,
            1 => return Err(Error::unavailable("throttled")),
            _ => {}
        }
        let answer = call.await;
        travel().await;
        match fault {
            2 => self.die().await,
            3 => return Err(Error::unavailable("the answer was lost")),
            _ => {}
        }
        answer
    }

    async fn die(&self) {
        self.weather.deaths.fetch_add(1, Relaxed);
        self.dead.cancel();
        std::future::pending().await
    }

    fn store(&self) -> &dyn Store {
        &*self.world.adapters.store
    }

    fn blobs(&self) -> &dyn Blobs {
        &*self.world.adapters.blobs
    }
}

const READ_RISK: usize = 2;
const WRITE_RISK: usize = 25;

#[async_trait]
impl Store for Link {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        self.carry(READ_RISK, self.store().get(key)).await
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        self.carry(READ_RISK, self.store().get_many(keys)).await
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        self.carry(READ_RISK, self.store().query(query)).await
    }

    async fn commit(&self, commit: Commit) -> Result<()> {
        if self.weather.strikes(10) {
            return Err(Error::contended());
        }
        self.carry(WRITE_RISK, self.store().commit(commit)).await
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        self.carry(WRITE_RISK, self.store().increment(key, by, expires)).await
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        self.carry(READ_RISK, self.store().scan(after)).await
    }

    fn counter_stripes(&self) -> usize {
        self.store().counter_stripes()
    }
}

#[async_trait]
impl Blobs for Link {
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        self.carry(WRITE_RISK, self.blobs().put(key, bytes)).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        self.carry(READ_RISK, self.blobs().get(key)).await
    }

    async fn delete(&self, key: &str) -> Result<()> {
        self.carry(WRITE_RISK, self.blobs().delete(key)).await
    }

    async fn signed_put(&self, key: &str, content_type: &str, length: u64, life: Duration) -> Result<String> {
        self.blobs().signed_put(key, content_type, length, life).await
    }

    async fn signed_get(&self, key: &str, content_type: &str, life: Duration) -> Result<String> {
        self.blobs().signed_get(key, content_type, life).await
    }
}

#[async_trait]
impl Dispatcher for Link {
    async fn wake(&self, rows: Vec<Wake>) -> Result<()> {
        let copies = |row| vec![row; if self.weather.strikes(40) { random::below(4) } else { 1 }];
        self.carry(WRITE_RISK, self.world.wakes.wake(rows.into_iter().flat_map(copies).collect())).await
    }
}
