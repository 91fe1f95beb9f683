use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use esteira_core::{Error, Result, later};
use futures_util::future::{BoxFuture, try_join_all};
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::job::{BUSY, LEASE_LOST, Lease};
use super::row::{self, AnyRow};
use super::{Job, Work};
use crate::envelope::decode;
use crate::ports::{Key, Query, Wake};
use crate::scan::Scan;
use crate::{Db, Storage, outbox, retry, spill};

const LEASE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

type Handler = Box<dyn Fn(Db, &str, Arc<Lease>) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// What became of a wake-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The row is gone, or another worker has just taken it.
    Done,
    /// It is not due, is leased, or failed. Wake it again then.
    Later(Timestamp),
}

/// The handler of each kind of work, and the code that runs one under a lease.
pub struct Workers {
    storage: Storage,
    handlers: HashMap<&'static str, Handler>,
}

impl Workers {
    pub fn new(storage: Storage) -> Self {
        Self { storage, handlers: HashMap::new() }.on(spill::drop_blob).on(outbox::drain_job)
    }

    pub fn on<W: Work, Done>(mut self, handler: impl Fn(Job<W>) -> Done + Send + Sync + 'static) -> Self
    where
        Done: Future<Output = Result<()>> + Send + 'static,
    {
        let erased = move |db, json: &str, lease| -> BoxFuture<'static, Result<()>> {
            let done = decode(json.as_bytes()).map(|work| handler(Job { db, work, lease }));
            Box::pin(async move { done?.await })
        };
        self.handlers.insert(W::KIND, Box::new(erased));
        self
    }

    /// The same for a handler that needs a service.
    pub fn on_with<S: Send + Sync + 'static, W: Work, Done>(
        self,
        service: &Arc<S>,
        handler: impl Fn(Arc<S>, Job<W>) -> Done + Send + Sync + 'static,
    ) -> Self
    where
        Done: Future<Output = Result<()>> + Send + 'static,
    {
        let service = service.clone();
        self.on(move |job| handler(service.clone(), job))
    }

    /// Rows that can be taken by `until`, earliest first, and up to `most` of them from each of the 16 partitions.
    pub async fn due(&self, until: Timestamp, most: usize) -> Result<Vec<Wake>> {
        let first = |partition| self.due_in(partition, until).take(most).try_collect::<Vec<_>>();
        let partitions = try_join_all(row::partitions().map(first)).await?;
        let mut due: Vec<_> = partitions.into_iter().flatten().collect();
        due.sort_by_key(|wake| wake.due);
        Ok(due)
    }

    /// Every row that can be taken by `until`, once, read a page at a time. An error ends only its own partition.
    pub fn all_due(&self, until: Timestamp) -> BoxStream<'_, Result<Wake>> {
        stream::select_all(row::partitions().map(|partition| self.due_in(partition, until))).boxed()
    }

    /// Do the work of one row, if it is due and free. An error means that the store failed, not the handler.
    pub async fn run(&self, key: &Key) -> Result<Outcome> {
        match self.lease_and_run(key).await {
            Err(error) if error.code == LEASE_LOST => Ok(Outcome::Done),
            outcome => outcome,
        }
    }

    fn due_in<'a>(&'a self, partition: String, until: Timestamp) -> BoxStream<'a, Result<Wake>> {
        let scan = Scan::new(&*self.storage.0.store, Query::due_by(partition.clone(), until, usize::MAX));
        let next = move |(mut scan, partition): (Scan<'a>, String)| async move {
            while let Some((sort, item)) = scan.next().await? {
                let row: AnyRow = decode(&item.value)?;
                if row.ready <= until {
                    let key = Key { partition: partition.clone(), sort };
                    return Ok(Some((Wake { key, lane: row.lane, due: row.ready }, (scan, partition))));
                }
            }
            Ok(None)
        };
        stream::try_unfold((scan, partition), next).boxed()
    }

    async fn lease_and_run(&self, key: &Key) -> Result<Outcome> {
        let Some(item) = self.storage.0.store.get(key).await? else { return Ok(Outcome::Done) };
        let mut row: AnyRow = decode(&item.value)?;
        let db = self.storage.scoped(row.scope);
        if row.ready > db.now() {
            return Ok(Outcome::Later(row.ready));
        }
        row.attempts = row.attempts.saturating_add(1);
        let lease = Arc::new(Lease::new(db.clone(), key.clone(), row.clone(), item.version));
        lease.hold_until(later(db.now(), LEASE)).await?;
        let error = match self.handle(&db, &row, &lease).await {
            Ok(()) if !row.declared => return retry(|| lease.finish(db.tx())).await.map(|()| Outcome::Done),
            // Usually the row is gone by now. If not, the handler read its record from before the commit that wrote both.
            Ok(()) => Error::internal("its handler found nothing to do, yet its record declares it"),
            Err(error) => error,
        };
        let doublings = if error.code == BUSY { 0 } else { row.attempts.min(10) };
        let ready = later(db.now(), Duration::from_secs(1 << doublings).min(LONGEST_PAUSE));
        lease.hold_until(ready).await?;
        if error.code != BUSY {
            tracing::error!(kind = row.kind, attempts = row.attempts, %error, %ready, "work failed");
        }
        Ok(Outcome::Later(ready))
    }

    async fn handle(&self, db: &Db, row: &AnyRow, lease: &Arc<Lease>) -> Result<()> {
        let handler =
            self.handlers.get(row.kind.as_str()).ok_or_else(|| Error::internal("no handler for this work"))?;
        let (finished, mut stopped) = tokio::sync::oneshot::channel::<()>();
        let work = async {
            let _stop_renewing = finished;
            handler(db.clone(), row.work.get(), lease.clone()).await
        };
        // A renewal is never dropped half-way, which would leave the lease's version unknown.
        let renew = async {
            while tokio::time::timeout(RENEW_EVERY, &mut stopped).await.is_err() {
                if let Err(error) = lease.hold_until(later(db.now(), LEASE)).await {
                    tracing::warn!(kind = row.kind, %error, "a lease was not renewed");
                }
            }
        };
        tokio::join!(work, renew).0
    }
}
