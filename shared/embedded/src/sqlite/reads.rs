use bytes::Bytes;
use esteira_store::ports::{Item, Key, Query, Rows, Version, limits};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Result, Row};

use super::schema::{SEPARATOR, join, joined};

macro_rules! select {
    ($filter:literal) => {
        concat!(
            "SELECT key, version, expires, coalesce(value, (SELECT value FROM large WHERE id = items.large)) ",
            "FROM items WHERE ",
            $filter
        )
    };
}

pub fn get(connection: &Connection, key: &Key) -> Result<Option<Item>> {
    connection.prepare_cached(select!("key = ?1"))?.query_row([joined(key)], item).optional()
}

pub fn query(connection: &Connection, query: &Query) -> Result<Rows<String>> {
    let key = |sort: &str| join(&query.partition, sort);
    // Bounds are half-open, and a separator after a key makes the very next one.
    let just_after = |sort: &str| join(&key(sort), "");
    let (mut from, mut until) = match &query.range {
        Some(range) => (key(range.start()), just_after(range.end())),
        None => (key(""), format!("{}\x02", query.partition)),
    };
    match &query.after {
        Some(after) if query.descending => until = key(after),
        Some(after) => from = just_after(after),
        None => {}
    }
    let sql = match query.descending {
        true => select!("key >= ?1 AND key < ?2 ORDER BY key DESC"),
        false => select!("key >= ?1 AND key < ?2 ORDER BY key"),
    };
    let mut statement = connection.prepare_cached(sql)?;
    page(statement.query([from, until])?, query.limit, |_, sort| sort.to_owned())
}

pub fn scan(connection: &Connection, after: Option<&Key>) -> Result<Rows<Key>> {
    let mut statement = connection.prepare_cached(select!("key > ?1 ORDER BY key"))?;
    let key = |partition: &str, sort: &str| Key { partition: partition.to_owned(), sort: sort.to_owned() };
    page(statement.query([after.map(joined).unwrap_or_default()])?, usize::MAX, key)
}

fn page<K>(mut found: rusqlite::Rows<'_>, limit: usize, name: impl Fn(&str, &str) -> K) -> Result<Rows<K>> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while let Some(row) = found.next()? {
        let (key, item) = (row.get_ref(0)?.as_str()?, item(row)?);
        let (partition, sort) = key.split_once(SEPARATOR).unwrap_or((key, ""));
        bytes += key.len() + item.value.len();
        rows.push((name(partition, sort), item));
        if rows.len() >= limit || bytes >= limits::PAGE_BYTES {
            return Ok(Rows { rows, more: true });
        }
    }
    Ok(Rows { rows, more: false })
}

fn item(row: &Row<'_>) -> Result<Item> {
    let (value, count) = match row.get_ref(3)? {
        ValueRef::Integer(count) => (Bytes::new(), count),
        bytes => (Bytes::copy_from_slice(bytes.as_blob()?), 0),
    };
    Ok(Item { value, count, version: Version(row.get(1)?), expires: row.get(2)? })
}
