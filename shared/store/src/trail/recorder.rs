//! Wraps the store, which is the one place that every commit passes.

use std::sync::Arc;

use async_trait::async_trait;
use esteira_core::{Clock, KeyPart, Result, Uuid};
use jiff::Timestamp;

use super::entry::{Change, Entry, Verb, partition};
use super::request::{self, Cause};
use crate::envelope::encode;
use crate::keys::{self, Mark, Scope};
use crate::outbox::{Cursor, Outbox};
use crate::ports::{Action, Commit, Condition, Item, Key, Query, Rows, Store, Write};
use crate::{Record, retry};

const MOST_CHANGES: usize = 10;

pub struct Recorder {
    pub store: Arc<dyn Store>,
    pub clock: Clock,
}

impl Recorder {
    fn rows_for(&self, commit: &Commit, cause: &Cause) -> Vec<Write> {
        let changes: Vec<_> = commit.writes().iter().filter_map(change_of).take(MOST_CHANGES).collect();
        if changes.is_empty() {
            return Vec::new();
        }
        let (id, timestamp): (Uuid, _) = (self.clock.new_id(), commit.now());
        let (actor, request, details) = (cause.actor.clone(), cause.request.clone(), cause.details.clone());
        let mut entry = Entry { id, timestamp, actor, request, changes, details };
        let row = |log, entry: &Entry| {
            Write::put(Key { partition: partition(log), sort: id.to_key() }, Condition::Any, encode(entry))
        };
        let in_platform = cause.in_platform.then(|| row(Scope::PLATFORM, &entry));
        if let Some(shown) = &cause.veil {
            entry.changes = vec![shown.clone()];
        }
        in_platform.into_iter().chain(cause.in_tenant.map(|tenant| row(Scope(Some(tenant)), &entry))).collect()
    }
}

fn change_of(write: &Write) -> Option<Change> {
    let (_, kind) = keys::parse(&write.key.partition, Mark::Record)?;
    let action = match (&write.action, write.condition) {
        _ if [Outbox::KIND, Cursor::KIND].contains(&kind) => return None,
        (Action::Delete, _) => Verb::Deleted,
        (_, Condition::Absent) => Verb::Created,
        _ => Verb::Updated,
    };
    let as_shown = |part: &str| part.parse::<Uuid>().map_or_else(|_| part.to_owned(), |id| id.to_string());
    let id = write.key.partition.split('/').skip(3).map(as_shown).collect::<Vec<_>>().join("/");
    Some(Change { action, kind: kind.to_owned(), id })
}

#[async_trait]
impl Store for Recorder {
    async fn commit(&self, mut commit: Commit) -> Result<()> {
        let rows = request::with(|cause| self.rows_for(&commit, cause)).unwrap_or_default();
        let left_out = commit.add_if_room(rows);
        self.store.commit(commit).await?;
        if !left_out.is_empty() {
            // The change stands, so failing here would tell its sender to repeat it.
            let alone = || async { self.store.commit(Commit::new(left_out.clone(), self.clock.now())?).await };
            if let Err(error) = retry(alone).await {
                tracing::error!(%error, "the audit entry of a full commit was lost");
            }
        }
        Ok(())
    }

    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        self.store.get(key).await
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        self.store.get_many(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        self.store.query(query).await
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        self.store.increment(key, by, expires).await
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        self.store.scan(after).await
    }

    fn counter_stripes(&self) -> usize {
        self.store.counter_stripes()
    }
}
