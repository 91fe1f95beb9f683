//! Adapters with no thread, file or timer, so that a simulation on them repeats exactly. They pass the same contracts.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::{Error, Result};
use esteira_store::ports::{Action, Blobs, Commit, Condition, Item, Key, Query, Rows, Store, limits};
use jiff::Timestamp;
use parking_lot::Mutex;

#[derive(Default)]
pub struct MemoryStore(pub Mutex<BTreeMap<Key, Item>>, Mutex<Usage>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub reads: usize,
    /// Those that queries have returned.
    pub rows: usize,
    pub commits: usize,
}

impl MemoryStore {
    /// Since the last time that it was taken.
    pub fn take_usage(&self) -> Usage {
        std::mem::take(&mut self.1.lock())
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        self.1.lock().reads += 1;
        Ok(self.0.lock().get(key).cloned())
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        self.1.lock().reads += 1;
        Ok(keys.iter().map(|key| self.0.lock().get(key).cloned()).collect())
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        let all = self.0.lock();
        let first = Key { partition: query.partition.clone(), sort: String::new() };
        let partition = all.range(first..).take_while(|(key, _)| key.partition == query.partition);
        let mut rows: Vec<_> = partition.map(|(key, item)| (&key.sort, item)).collect();
        rows.retain(|(sort, _)| query.range.as_ref().is_none_or(|range| range.contains(*sort)));
        rows.retain(|(sort, _)| {
            query.after.as_ref().is_none_or(|after| if query.descending { *sort < after } else { *sort > after })
        });
        if query.descending {
            rows.reverse();
        }
        let (page, mut usage) = (page(rows, query.limit), self.1.lock());
        (usage.reads, usage.rows) = (usage.reads + 1, usage.rows + page.rows.len());
        Ok(page)
    }

    async fn commit(&self, commit: Commit) -> Result<()> {
        self.1.lock().commits += 1;
        let mut all = self.0.lock();
        let holds = |key, condition| match (condition, all.get(key)) {
            (Condition::Any, _) => true,
            (Condition::Absent, found) => found.is_none_or(|item: &Item| item.is_expired(commit.now())),
            (Condition::Is(version), found) => found.is_some_and(|item| item.version == version),
        };
        if !commit.writes().iter().all(|write| holds(&write.key, write.condition)) {
            return Err(Error::contended());
        }
        for write in commit.writes() {
            match write.action.clone() {
                Action::Put { value, expires } => {
                    all.insert(write.key.clone(), Item { value, version: commit.version(), count: 0, expires });
                }
                Action::Delete => drop(all.remove(&write.key)),
                Action::Add(by) => all.entry(write.key.clone()).or_default().count += by,
            }
        }
        Ok(())
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        let mut all = self.0.lock();
        let item = all.entry(key.clone()).or_default();
        (item.count, item.expires) = (item.count + by, Some(expires.as_second()));
        Ok(item.count)
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        Ok(page(self.0.lock().range::<Key, _>((after.map_or(Unbounded, Excluded), Unbounded)), usize::MAX))
    }

    fn counter_stripes(&self) -> usize {
        4
    }
}

fn page<'a, K: Clone + 'a>(found: impl IntoIterator<Item = (&'a K, &'a Item)>, limit: usize) -> Rows<K> {
    let (mut page, mut bytes) = (Rows { rows: Vec::new(), more: false }, 0);
    for (key, item) in found {
        page.more = page.rows.len() >= limit || bytes >= limits::PAGE_BYTES;
        if page.more {
            break;
        }
        bytes += item.value.len();
        page.rows.push((key.clone(), item.clone()));
    }
    page
}

#[derive(Default)]
pub struct MemoryBlobs(pub Mutex<BTreeMap<String, Bytes>>);

#[async_trait]
impl Blobs for MemoryBlobs {
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        self.0.lock().insert(key.to_owned(), bytes);
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        Ok(self.0.lock().get(key).cloned())
    }

    async fn delete(&self, key: &str) -> Result<()> {
        self.0.lock().remove(key);
        Ok(())
    }

    async fn signed_put(&self, _: &str, _: &str, _: u64, _: Duration) -> Result<String> {
        Err(Error::internal("memory has no URLs"))
    }

    async fn signed_get(&self, _: &str, _: &str, _: Duration) -> Result<String> {
        Err(Error::internal("memory has no URLs"))
    }
}

/// Stores each blob, and then reports a failure.
pub struct AnswerLost(pub std::sync::Arc<MemoryBlobs>);

#[async_trait]
impl Blobs for AnswerLost {
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        self.0.put(key, bytes).await.and(Err(Error::unavailable("the answer was lost")))
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        self.0.get(key).await
    }

    async fn delete(&self, key: &str) -> Result<()> {
        self.0.delete(key).await
    }

    async fn signed_put(&self, key: &str, content_type: &str, length: u64, life: Duration) -> Result<String> {
        self.0.signed_put(key, content_type, length, life).await
    }

    async fn signed_get(&self, key: &str, content_type: &str, life: Duration) -> Result<String> {
        self.0.signed_get(key, content_type, life).await
    }
}
