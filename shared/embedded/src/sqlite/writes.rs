//! Applies a group of changes in one SQLite transaction, each on its own conditions.

use std::collections::BTreeMap;

use esteira_store::ports::{Action, Commit, Condition, Key, Write};
use jiff::Timestamp;
use rusqlite::{CachedStatement, Connection, OptionalExtension, Result, TransactionBehavior};

use super::schema::{LARGEST_INLINE, joined};

pub enum Change {
    Commit(Commit),
    Increment { key: Key, by: i64, expires: Timestamp },
    Purge(Timestamp),
}

/// For each change, the number that it answers, or None when its conditions did not hold.
pub fn apply<'a>(connection: &mut Connection, changes: impl Iterator<Item = &'a Change>) -> Result<Vec<Option<i64>>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut group = Group::new(&transaction)?;
    let answers = changes.map(|change| group.apply(change)).collect::<Result<_>>()?;
    group.add_counts()?;
    transaction.commit()?;
    Ok(answers)
}

struct Group<'a> {
    connection: &'a Connection,
    version: CachedStatement<'a>,
    put: CachedStatement<'a>,
    delete: CachedStatement<'a>,
    /// The commits of a group mostly add to the same few counters, so each is written once, at the end.
    counts: BTreeMap<&'a Key, i64>,
}

// `OR FAIL` spares SQLite a journal for each statement. Any failure rolls the whole group back anyway.
const PUT: &str = "INSERT OR FAIL INTO items VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT DO UPDATE SET version = ?2, expires = ?3, large = ?4, value = ?5";
const ADD: &str = "INSERT OR FAIL INTO items VALUES (?1, 0, ?2, NULL, ?3)
    ON CONFLICT DO UPDATE SET expires = ?2, value = value + ?3 RETURNING value";
const PURGE: &str = "DELETE FROM items WHERE key IN (SELECT key FROM items WHERE expires <= ?1 LIMIT 1000)";

impl<'a> Group<'a> {
    fn new(connection: &'a Connection) -> Result<Self> {
        Ok(Self {
            connection,
            version: connection.prepare_cached("SELECT version, expires FROM items WHERE key = ?1")?,
            put: connection.prepare_cached(PUT)?,
            delete: connection.prepare_cached("DELETE FROM items WHERE key = ?1")?,
            counts: BTreeMap::new(),
        })
    }

    fn apply(&mut self, change: &'a Change) -> Result<Option<i64>> {
        match change {
            Change::Commit(commit) => Ok(self.commit(commit)?.then_some(0)),
            Change::Increment { key, by, expires } => {
                add(self.connection, key, *by, Some(expires.as_second())).map(Some)
            }
            Change::Purge(now) => Ok(Some(self.connection.execute(PURGE, [now.as_second()])? as i64)),
        }
    }

    fn commit(&mut self, commit: &'a Commit) -> Result<bool> {
        for write in commit.writes() {
            if !self.holds(write, commit.now())? {
                return Ok(false);
            }
        }
        for Write { key, action, .. } in commit.writes() {
            match action {
                Action::Put { value, expires } => self.put(key, value, commit.version().0, *expires)?,
                Action::Delete => drop(self.delete.execute([joined(key)])?),
                Action::Add(by) => *self.counts.entry(key).or_default() += by,
            }
        }
        Ok(true)
    }

    fn holds(&mut self, write: &Write, now: Timestamp) -> Result<bool> {
        if write.condition == Condition::Any {
            return Ok(true);
        }
        let stored: Option<(i64, Option<i64>)> =
            self.version.query_row([joined(&write.key)], |row| row.try_into()).optional()?;
        Ok(match write.condition {
            Condition::Is(expected) => stored.is_some_and(|(version, _)| version == expected.0),
            _ => stored.is_none_or(|(_, expires)| expires.is_some_and(|expires| expires <= now.as_second())),
        })
    }

    fn put(&mut self, key: &Key, value: &[u8], version: i64, expires: Option<i64>) -> Result<()> {
        let (large, inline) = match value.len() > LARGEST_INLINE {
            true => {
                (Some(self.connection.prepare_cached("INSERT INTO large (value) VALUES (?1)")?.insert([value])?), None)
            }
            false => (None, Some(value)),
        };
        self.put.execute((joined(key), version, expires, large, inline)).map(drop)
    }

    fn add_counts(self) -> Result<()> {
        self.counts.iter().try_for_each(|(key, by)| add(self.connection, key, *by, None).map(drop))
    }
}

fn add(connection: &Connection, key: &Key, by: i64, expires: Option<i64>) -> Result<i64> {
    connection.prepare_cached(ADD)?.query_row((joined(key), expires, by), |row| row.get(0))
}
