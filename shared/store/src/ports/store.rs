use std::ops::RangeInclusive;

use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::{Error, KeyPart, Result, random};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// DynamoDB's limits, which hold in every adapter.
pub mod limits {
    pub const COMMIT_WRITES: usize = 100;
    pub const COMMIT_BYTES: usize = 4 << 20;
    pub const ITEM_BYTES: usize = 400 << 10;
    /// A page ends with the row that reaches this size.
    pub const PAGE_BYTES: usize = 1 << 20;
    pub const PARTITION_KEY_BYTES: usize = 2048;
    pub const SORT_KEY_BYTES: usize = 1024;
    /// Room for what an adapter stores beside the key and the value.
    pub const ITEM_OVERHEAD: usize = 256;
}

/// Rows in partitions, sorted by the bytes of their sort keys.
///
/// Every read sees all commits acknowledged before it began, but two reads are not one snapshot.
/// An expired row may still be returned until the adapter removes it.
#[async_trait]
pub trait Store: Send + Sync {
    async fn get(&self, key: &Key) -> Result<Option<Item>>;

    /// One answer for each key, in order. Any number of keys, repeats included.
    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>>;

    async fn query(&self, query: &Query) -> Result<Rows<String>>;

    /// Apply every write or none, at most once, and return when that is durable.
    ///
    /// A `Contended` error means that nothing was applied. After any other, the outcome is unknown.
    async fn commit(&self, commit: Commit) -> Result<()>;

    /// Add to a lone counter and return its new count. After a lost answer it may count twice, so it suits limits only.
    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64>;

    /// Walk every row of every tenant, in no set order. For audits and backups, never for a request.
    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>>;

    /// Over how many rows a counter is spread, so that concurrent commits seldom meet on one.
    fn counter_stripes(&self) -> usize;
}

/// Neither part is empty or holds a control character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub partition: String,
    pub sort: String,
}

/// Names the commit that last put a row. It is random, so a row that was deleted and made again never repeats one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(pub i64);

/// A row holds either a `value` with its `version`, or a `count`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    pub value: Bytes,
    pub version: Version,
    pub count: i64,
    /// In seconds since 1970.
    pub expires: Option<i64>,
}

impl Item {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= now.as_second())
    }
}

#[derive(Clone, Debug)]
pub struct Query {
    pub partition: String,
    /// Sort keys to keep; all of them when absent.
    pub range: Option<RangeInclusive<String>>,
    /// Go on past this sort key, in the query's direction. It lies within `range`.
    pub after: Option<String>,
    pub descending: bool,
    /// At least 1.
    pub limit: usize,
}

impl Query {
    pub fn all(partition: String, limit: usize) -> Self {
        Self { partition, range: None, after: None, descending: false, limit }
    }

    /// In a partition whose sort keys begin with a time: the rows up to and including `until`.
    pub fn due_by(partition: String, until: Timestamp, limit: usize) -> Self {
        // The tilde sorts after whatever follows the time in a key.
        Self { range: Some(Timestamp::UNIX_EPOCH.to_key()..=until.to_key() + "~"), ..Self::all(partition, limit) }
    }
}

/// One page of rows under their keys.
#[derive(Debug)]
pub struct Rows<K> {
    pub rows: Vec<(K, Item)>,
    /// The page was cut by its limit or its size, so more rows may follow its last.
    pub more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Any,
    /// There is no row, or it had expired by the commit's `now`.
    Absent,
    Is(Version),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Put {
        value: Bytes,
        expires: Option<i64>,
    },
    Delete,
    /// Add to a counter, which starts at 0.
    Add(i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub key: Key,
    pub condition: Condition,
    pub action: Action,
}

impl Write {
    pub fn put(key: Key, condition: Condition, value: impl Into<Bytes>) -> Self {
        Self { key, condition, action: Action::Put { value: value.into(), expires: None } }
    }

    pub fn delete(key: Key, condition: Condition) -> Self {
        Self { key, condition, action: Action::Delete }
    }

    pub fn add(key: Key, by: i64) -> Self {
        Self { key, condition: Condition::Any, action: Action::Add(by) }
    }

    /// What it counts for against the limits.
    pub fn size(&self) -> usize {
        let value = if let Action::Put { value, .. } = &self.action { value.len() } else { 0 };
        self.key.partition.len() + self.key.sort.len() + value + limits::ITEM_OVERHEAD
    }
}

/// Writes that are known to be within the limits.
#[derive(Clone, Debug)]
pub struct Commit {
    token: u128,
    now: Timestamp,
    writes: Vec<Write>,
}

impl Commit {
    pub fn new(writes: Vec<Write>, now: Timestamp) -> Result<Self> {
        match broken_limit(&writes) {
            Some(limit) => Err(Error::internal(format_args!("a commit breaks the store's rule on {limit}"))),
            None => Ok(Self { token: random::bits(), now, writes }),
        }
    }

    /// Add all of `writes`, or hand them back when they would break a limit.
    pub(crate) fn add_if_room(&mut self, writes: Vec<Write>) -> Vec<Write> {
        let before = self.writes.len();
        self.writes.extend(writes);
        let fits = self.writes.len() == before || broken_limit(&self.writes).is_none();
        if fits { Vec::new() } else { self.writes.split_off(before) }
    }

    /// Identifies this commit, so that an adapter can send it again after a lost answer.
    pub fn token(&self) -> u128 {
        self.token
    }

    /// The version of every row that it puts.
    pub fn version(&self) -> Version {
        Version((self.token as i64) & i64::MAX)
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    pub fn writes(&self) -> &[Write] {
        &self.writes
    }
}

fn broken_limit(writes: &[Write]) -> Option<&'static str> {
    let bad_key = |Write { key, .. }: &Write| {
        !(1..=limits::PARTITION_KEY_BYTES).contains(&key.partition.len())
            || !(1..=limits::SORT_KEY_BYTES).contains(&key.sort.len())
    };
    let repeated = |(at, write): (usize, &Write)| writes[..at].iter().any(|earlier| earlier.key == write.key);
    if !(1..=limits::COMMIT_WRITES).contains(&writes.len()) {
        Some("the number of writes")
    } else if writes.iter().map(Write::size).sum::<usize>() > limits::COMMIT_BYTES {
        Some("total size")
    } else if writes.iter().any(|write| write.size() > limits::ITEM_BYTES) {
        Some("item size")
    } else if writes.iter().any(bad_key) {
        Some("key length")
    } else if writes.iter().enumerate().any(repeated) {
        Some("one write to a key")
    } else {
        None
    }
}
