//! The `Store` port on one SQLite file: reads on the caller's thread, writes through one group-committing thread.

mod reads;
mod schema;
mod writer;
mod writes;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use esteira_core::{Error, Result};
use esteira_store::ports::{Commit, Item, Key, Query, Rows, Store};
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;

use self::writer::Writer;
use self::writes::Change;
use crate::data_dir::unusable;
use crate::durable;

pub struct SqliteStore {
    path: PathBuf,
    /// Idle connections. A read is a few microseconds, less than handing it to another thread would cost.
    readers: Mutex<Vec<Connection>>,
    writer: Writer,
}

impl SqliteStore {
    pub fn open(path: &Path) -> Result<Self> {
        // SQLite gives its other files the permissions of this one.
        durable::touch(path).map_err(|error| unusable(path, error))?;
        let connection = schema::open_for_writing(path).map_err(|error| unusable(path, error))?;
        let writer = Writer::start(connection).map_err(Error::internal)?;
        Ok(Self { path: path.to_owned(), readers: Mutex::default(), writer })
    }

    /// Remove a batch of the rows that had expired by `now`, and say how many.
    pub async fn purge_expired(&self, now: Timestamp) -> Result<i64> {
        self.writer.send(Change::Purge(now)).await
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| schema::open_for_reading(&self.path), Ok).map_err(failed)?;
        let found = read(&connection).map_err(failed);
        self.readers.lock().push(connection);
        found
    }
}

#[async_trait]
impl Store for SqliteStore {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        self.read(|connection| reads::get(connection, key))
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        self.read(|connection| keys.iter().map(|key| reads::get(connection, key)).collect())
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        // A long walk is many queries that never wait, and must not keep the thread to itself.
        tokio::task::consume_budget().await;
        self.read(|connection| reads::query(connection, query))
    }

    async fn commit(&self, commit: Commit) -> Result<()> {
        self.writer.send(Change::Commit(commit)).await.map(drop)
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        self.writer.send(Change::Increment { key: key.clone(), by, expires }).await
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        self.read(|connection| reads::scan(connection, after))
    }

    /// One writer never meets itself.
    fn counter_stripes(&self) -> usize {
        1
    }
}

fn failed(error: rusqlite::Error) -> Error {
    Error::unavailable(format_args!("SQLite failed: {error}"))
}
