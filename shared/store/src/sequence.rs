//! Append-only sequences (history, logs, items), stored as one immutable chunk for each commit that adds to them.

use std::borrow::Borrow;
use std::marker::PhantomData;

use esteira_core::{KeyPart, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::envelope::{decode, encode};
use crate::keys::Mark;
use crate::ports::{Item, Key, Query};
use crate::scan::Scan;
use crate::{Db, Page, PageRequest, Tx};

/// A family of sequences of `T`, each owned by a record that keeps its length. Its name is part of the stored format.
pub struct Sequence<T> {
    name: &'static str,
    entry: PhantomData<fn() -> T>,
}

impl<T: Serialize + DeserializeOwned> Sequence<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, entry: PhantomData }
    }

    /// Add `entries` and grow `length`. Saving the owner in the same commit is what keeps two writers apart.
    pub fn append(
        &self,
        tx: &mut Tx<'_>,
        owner: impl KeyPart,
        length: &mut u32,
        entries: &[impl Borrow<T> + Serialize],
    ) {
        if !entries.is_empty() {
            tx.put_chunk(Key { partition: self.partition(tx.db, owner), sort: length.to_key() }, encode(entries));
            *length += entries.len() as u32;
        }
    }

    pub async fn all(&self, db: &Db, owner: impl KeyPart) -> Result<Vec<T>> {
        let chunks = Scan::new(db.store(), Query::all(self.partition(db, owner), usize::MAX)).collect().await?;
        entries(db, chunks).await
    }

    /// The entries from position `start`, `count` at most. It costs the same at any depth.
    pub async fn slice(&self, db: &Db, owner: impl KeyPart, start: u32, count: u32) -> Result<Vec<T>> {
        let all = Query::all(self.partition(db, owner), usize::MAX);
        let mut from = 0;
        if start > 0 {
            let holder = Query { range: Some(0.to_key()..=start.to_key()), descending: true, limit: 1, ..all.clone() };
            from = db.store().query(&holder).await?.rows.first().and_then(|(sort, _)| position(sort)).unwrap_or(0);
        }
        let range = Some(from.to_key()..=start.saturating_add(count.saturating_sub(1)).to_key());
        let chunks = Scan::new(db.store(), Query { range, ..all }).collect().await?;
        Ok(entries(db, chunks).await?.into_iter().skip((start - from) as usize).take(count as usize).collect())
    }

    /// A page, oldest first.
    pub async fn page(&self, db: &Db, owner: impl KeyPart, length: u32, request: &PageRequest) -> Result<Page<T>> {
        request.check_unsorted()?;
        let content = match u32::try_from(request.offset()) {
            Ok(start) if start < length => {
                self.slice(db, owner, start, (length - start).min(request.size() as u32)).await?
            }
            _ => Vec::new(),
        };
        Ok(Page::new(content, length as usize, request))
    }

    fn partition(&self, db: &Db, owner: impl KeyPart) -> String {
        db.scope.partition(Mark::Sequence, self.name, &owner)
    }
}

fn position(sort: &str) -> Option<u32> {
    u32::from_str_radix(sort.strip_prefix('/')?, 16).ok()
}

async fn entries<T: DeserializeOwned>(db: &Db, chunks: Vec<(String, Item)>) -> Result<Vec<T>> {
    let mut entries = Vec::new();
    for (_, chunk) in chunks {
        let (_, _, json) = db.open(chunk.value).await?;
        entries.append(&mut decode(&json)?);
    }
    Ok(entries)
}
