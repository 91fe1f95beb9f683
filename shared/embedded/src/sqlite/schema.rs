//! The tables, the settings of each connection, and how a key is written.

use std::path::Path;

use esteira_store::ports::Key;
use rusqlite::{Connection, OpenFlags, Result};

/// Joins a partition to a sort key. Neither holds a control character.
pub const SEPARATOR: char = '\x01';

/// A longer value goes to `large`. SQLite would read the whole of it whenever a search passed its key.
pub const LARGEST_INLINE: usize = 700;

/// `value` is a record's bytes or a counter's number, or null when `large` names the row that holds the bytes.
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, version INTEGER, expires INTEGER, large INTEGER, value)
        WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS large (id INTEGER PRIMARY KEY, value BLOB);
    CREATE INDEX IF NOT EXISTS expiring ON items (expires) WHERE expires IS NOT NULL;
    CREATE TRIGGER IF NOT EXISTS large_replaced AFTER UPDATE OF large ON items WHEN old.large IS NOT NULL
        BEGIN DELETE FROM large WHERE id = old.large; END;
    CREATE TRIGGER IF NOT EXISTS large_deleted AFTER DELETE ON items WHEN old.large IS NOT NULL
        BEGIN DELETE FROM large WHERE id = old.large; END;
";

pub fn open_for_writing(path: &Path) -> Result<Connection> {
    let connection = open(path)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -8192; PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 67108864;",
    )?;
    connection.execute_batch(&format!("BEGIN; {TABLES} COMMIT;"))?;
    Ok(connection)
}

pub fn open_for_reading(path: &Path) -> Result<Connection> {
    let connection = open(path)?;
    connection.execute_batch("PRAGMA query_only = ON")?;
    Ok(connection)
}

fn open(path: &Path) -> Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

pub fn join(partition: &str, sort: &str) -> String {
    let mut key = String::with_capacity(partition.len() + 1 + sort.len());
    key.push_str(partition);
    key.push(SEPARATOR);
    key.push_str(sort);
    key
}

pub fn joined(key: &Key) -> String {
    join(&key.partition, &key.sort)
}
