//! Large values live in `Blobs`, named by their row. A blob that no row names always has a work row to delete it.

use std::time::Duration;

use bytes::Bytes;
use esteira_core::{Error, ErrorKind, KeyPart, Result, SizedCache, later};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::ports::{Commit, Condition, Lane, Write};
use crate::work::{Job, Work, row};
use crate::{Db, Tx, patch};

const LARGEST_INLINE: usize = 64 << 10;
/// What the values of one commit may take together, leaving room for its keys and rows.
const INLINE_A_COMMIT: usize = 3_500 << 10;
const LARGEST_VALUE: usize = 32 << 20;
/// Longer than any request that may still read or publish the blob.
const GRACE: Duration = Duration::from_secs(20 * 60);

/// Blobs that were read or written lately.
pub(crate) type Recent = SizedCache<String, Bytes>;

pub(crate) fn recent() -> Recent {
    Recent::new(LARGEST_VALUE as u64)
}

pub(crate) async fn fetch(db: &Db, key: &String) -> Result<Bytes> {
    let read = || async {
        let blob = db.blobs().get(key).await?.ok_or_else(|| Error::internal(format_args!("blob {key} is missing")))?;
        Ok((blob.clone(), blob.len()))
    };
    db.storage.1.get_or_load(key, read).await
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DropBlob {
    pub key: String,
}

impl Work for DropBlob {
    const KIND: &'static str = "drop-blob";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        &self.key
    }
}

pub(crate) async fn drop_blob(job: Job<DropBlob>) -> Result<()> {
    job.db.blobs().delete(&job.work.key).await
}

pub(crate) fn drop_later(db: &Db, blob: &str) -> Write {
    let (key, value) = row::new(db.scope, later(db.now(), GRACE), &DropBlob { key: blob.to_owned() });
    Write::put(key, Condition::Any, value)
}

/// Upload the values that are too large for their rows, unless a patch to their last blob will do.
///
/// Their deletion is booked first and `tx` calls it off, so a commit that never happens leaves nothing behind.
pub(crate) async fn move_large_values(tx: &mut Tx<'_>) -> Result<()> {
    let db = tx.db;
    let largest = LARGEST_INLINE.min(INLINE_A_COMMIT / tx.values.len().max(1));
    let mut uploads = Vec::new();
    for value in &mut tx.values {
        let (is_large, base) = (value.json.len() > largest && value.header.blob.is_none(), value.base.take());
        if value.json.len() > LARGEST_VALUE {
            return Err(Error::new(ErrorKind::TooLarge, "record_too_large", "O registro passaria do limite de 32 MB."));
        }
        if let Some((key, base)) = base {
            if let Some(patch) = is_large.then(|| patch::make(&base, &value.json, largest)).flatten() {
                (value.header.blob, value.json) = (Some(key), patch);
                continue;
            }
            tx.rows.push(drop_later(db, &key));
        }
        if !is_large {
            continue;
        }
        let key = db.storage.scoped(value.scope).file("records", db.clock().new_id()).key;
        value.header.blob = Some(key.clone());
        uploads.push((key, std::mem::take(&mut value.json)));
    }
    if uploads.is_empty() {
        return Ok(());
    }
    let booking = Commit::new(uploads.iter().map(|(key, _)| drop_later(db, key)).collect(), db.now())?;
    let booked = Condition::Is(booking.version());
    tx.guarded.extend(booking.writes().iter().map(|write| Write::delete(write.key.clone(), booked)));
    db.store().commit(booking).await?;
    try_join_all(uploads.iter().map(|(key, json)| db.blobs().put(key, json.clone()))).await?;
    uploads.into_iter().for_each(|(key, json)| db.storage.1.insert(key, json.clone(), json.len()));
    Ok(())
}
