use std::sync::Arc;

use esteira_core::{Error, ErrorKind, Result};
use jiff::Timestamp;
use tokio::sync::Mutex;

use super::row::AnyRow;
use crate::envelope::encode;
use crate::ports::{Commit, Condition, Key, Version, Write};
use crate::{Db, Tx, retry};

/// The code of the conflict that a worker gets once its row is no longer its own.
pub const LEASE_LOST: &str = "lease_lost";

/// The code of a handler's error that only asks to be run again in a moment.
pub const BUSY: &str = "busy";

/// Work that a worker has leased.
pub struct Job<W> {
    /// The records of the tenant that the work belongs to.
    pub db: Db,
    pub work: W,
    pub(super) lease: Arc<Lease>,
}

impl<W> Job<W> {
    /// Commit `tx` together with the removal of the work row, so that its changes are made exactly once.
    /// A handler that returns without this must be safe to repeat: for a declared row that still exists, it will be.
    pub async fn finish(&self, tx: Tx<'_>) -> Result<()> {
        self.lease.finish(tx).await
    }
}

/// The right to a work row, which lasts while the row keeps the version that its holder last wrote.
pub(super) struct Lease {
    db: Db,
    key: Key,
    row: AnyRow,
    /// None once the row is gone or taken over. The lock keeps a renewal from racing the finishing commit.
    version: Mutex<Option<Version>>,
}

impl Lease {
    /// A claim on the row as it was read. It becomes a lease with the first `hold_until`.
    pub fn new(db: Db, key: Key, row: AnyRow, version: Version) -> Self {
        Self { db, key, row, version: Mutex::new(Some(version)) }
    }

    /// Keep every other worker off the row until `ready`.
    pub async fn hold_until(&self, ready: Timestamp) -> Result<()> {
        let value = encode(&AnyRow { ready, ..self.row.clone() });
        retry(|| async {
            let mut held = self.version.lock().await;
            let write = Write::put(self.key.clone(), Condition::Is(held.ok_or_else(lost)?), value.clone());
            let commit = Commit::new(vec![write], self.db.now())?;
            let version = commit.version();
            let outcome = self.db.store().commit(commit).await;
            self.settle(&mut held, outcome, Some(version)).await
        })
        .await
    }

    pub async fn finish(&self, mut tx: Tx<'_>) -> Result<()> {
        let mut held = self.version.lock().await;
        tx.guarded.push(Write::delete(self.key.clone(), Condition::Is(held.ok_or_else(lost)?)));
        let outcome = tx.commit().await;
        self.settle(&mut held, outcome, None).await
    }

    /// Note a commit's outcome. A conflict is worth another attempt only while the row is still ours.
    async fn settle(&self, held: &mut Option<Version>, outcome: Result<()>, next: Option<Version>) -> Result<()> {
        match &outcome {
            Ok(()) => *held = next,
            Err(error) if error.kind == ErrorKind::Contended => {
                if self.db.store().get(&self.key).await?.map(|item| item.version) != *held {
                    *held = None;
                    return Err(lost());
                }
            }
            Err(_) => {}
        }
        outcome
    }
}

fn lost() -> Error {
    Error::conflict(LEASE_LOST, "O trabalho foi concluído ou assumido por outro worker.")
}
