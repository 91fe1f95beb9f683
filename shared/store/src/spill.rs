//! Large values live in `Blobs`, named by their row. A blob that no row names always has a work row to delete it.

use std::time::Duration;

use esteira_core::{Error, ErrorKind, KeyPart, Result, later};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::ports::{Commit, Condition, Lane, Write};
use crate::work::{Job, Work, row};
use crate::{Db, Tx};

const LARGEST_INLINE: usize = 64 << 10;
/// What the values of one commit may take together, leaving room for its keys and rows.
const INLINE_A_COMMIT: usize = 3_500 << 10;
const LARGEST_VALUE: usize = 32 << 20;
/// Longer than any request that may still read or publish the blob.
const GRACE: Duration = Duration::from_secs(20 * 60);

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

/// Upload the values that are too large for their rows.
///
/// Their deletion is booked first and `tx` calls it off, so a commit that never happens leaves nothing behind.
pub(crate) async fn move_large_values(tx: &mut Tx<'_>) -> Result<()> {
    let db = tx.db;
    let largest = LARGEST_INLINE.min(INLINE_A_COMMIT / tx.values.len().max(1));
    let mut uploads = Vec::new();
    for value in tx.values.iter_mut().filter(|value| value.json.len() > largest) {
        if value.json.len() > LARGEST_VALUE {
            return Err(Error::new(ErrorKind::TooLarge, "record_too_large", "O registro passaria do limite de 32 MB."));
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
    Ok(())
}
