//! Rows that do not fit their commit wait in an outbox that the commit writes instead.
//!
//! They are applied a page at a time, each page with the cursor that passes it, so every row lands once and in order
//! whoever applies it: the request itself, the next change of the same record, or a worker.

use std::time::Duration;

use esteira_core::{Error, KeyPart, Result, Uuid, later};
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ports::{Action, Condition, Key, Lane, Write, limits};
use crate::work::{Job, Work};
use crate::{Derived, Record, Storage, Tx, retry};

/// The last page also removes the outbox, its cursor and its work row, and may book the removal of its blob.
const ROWS_A_PAGE: usize = limits::COMMIT_WRITES - 4;
const BYTES_A_PAGE: usize = limits::COMMIT_BYTES - 2 * limits::ITEM_BYTES;
/// The request normally applies its own outbox well within this.
const WORKER_DELAY: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(crate) struct Outbox {
    id: Uuid,
    rows: Vec<(Key, Change)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Put(String),
    Delete,
    Add(i64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cursor {
    id: Uuid,
    applied: usize,
    worker_due: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DrainOutbox {
    id: Uuid,
}

impl Record for Outbox {
    const KIND: &'static str = "outbox";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }
}

impl Record for Cursor {
    const KIND: &'static str = "outbox-cursor";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.work(self.worker_due, &DrainOutbox { id: self.id });
    }
}

impl Work for DrainOutbox {
    const KIND: &'static str = "drain-outbox";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.id
    }
}

/// Move the rows of `tx` into a new outbox within it.
pub(crate) fn take_rows(tx: &mut Tx<'_>) -> Uuid {
    let platform = tx.db.storage.platform();
    let id = platform.clock().new_id();
    for record in tx.values.iter_mut().filter(|value| value.is_record()) {
        record.header.outbox = Some(id);
    }
    // A worker's own row goes with the commit that finishes it.
    let (own, rows): (Vec<_>, Vec<_>) =
        tx.rows.drain(..).partition(|row| tx.guarded.iter().any(|guarded| guarded.key == row.key));
    tx.rows = own;
    tx.save(&platform.draft(Outbox { id, rows: rows.into_iter().map(stow).collect() }));
    tx.save(&platform.draft(Cursor { id, applied: 0, worker_due: later(platform.now(), WORKER_DELAY) }));
    id
}

pub(crate) async fn drain_job(job: Job<DrainOutbox>) -> Result<()> {
    drain(&job.db.storage, job.work.id).await
}

/// Apply whatever is left of an outbox. Boxed, since this rare path would otherwise enlarge every commit's future.
pub(crate) fn drain(storage: &Storage, id: Uuid) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let platform = storage.platform();
        let Some(outbox) = platform.get::<Outbox>(&id).await? else { return Ok(()) };
        let apply_page = || async {
            let Some(mut cursor) = platform.get::<Cursor>(&id).await? else { return Ok(false) };
            let left = outbox.rows.get(cursor.applied..).ok_or_else(|| Error::internal("an outbox cursor overran"))?;
            let mut tx = platform.tx();
            tx.rows = page(left);
            let more = tx.rows.len() < left.len();
            if more {
                cursor.applied += tx.rows.len();
                tx.save(&cursor);
            } else {
                tx.delete(&cursor);
                tx.delete(&outbox);
            }
            tx.write().await.map(|()| more)
        };
        while retry(apply_page).await? {}
        Ok(())
    })
}

fn page(rows: &[(Key, Change)]) -> Vec<Write> {
    let mut bytes = 0;
    let fits = |write: &Write| {
        bytes += write.size();
        bytes <= BYTES_A_PAGE
    };
    rows.iter().take(ROWS_A_PAGE).map(unstow).take_while(fits).collect()
}

fn stow(write: Write) -> (Key, Change) {
    let change = match write.action {
        Action::Put { value, .. } => Change::Put(String::from_utf8_lossy(&value).into_owned()),
        Action::Delete => Change::Delete,
        Action::Add(by) => Change::Add(by),
    };
    (write.key, change)
}

fn unstow((key, change): &(Key, Change)) -> Write {
    match change {
        Change::Put(json) => Write::put(key.clone(), Condition::Any, json.clone()),
        Change::Delete => Write::delete(key.clone(), Condition::Any),
        Change::Add(by) => Write::add(key.clone(), *by),
    }
}
