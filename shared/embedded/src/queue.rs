//! The `Queue` port as rows of the store, which one task reads in batches.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use esteira_core::{Clock, KeyPart, Result, Uuid, later};
use esteira_store::ports::{Commit, Condition, Key, Query, Queue, Store, Write, limits};
use esteira_store::{Consumers, retry};
use jiff::Timestamp;
use tokio::sync::Notify;

/// Sorted by the time at which a message can be delivered.
const PARTITION: &str = "/_/>queue";
const LARGEST_BATCH: usize = 1_000;
const RETRY_AFTER: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub struct LocalQueue {
    store: Arc<dyn Store>,
    clock: Clock,
    arrived: Notify,
}

#[async_trait]
impl Queue for LocalQueue {
    async fn send(&self, message: String) -> Result<()> {
        self.write(&[Write::put(self.key_at(self.clock.now()), Condition::Any, message)]).await?;
        self.arrived.notify_one();
        Ok(())
    }
}

impl LocalQueue {
    pub fn new(store: Arc<dyn Store>, clock: Clock) -> Self {
        Self { store, clock, arrived: Notify::new() }
    }

    /// Deliver until `stop` resolves.
    pub async fn run(&self, consumers: &Consumers, stop: impl Future<Output = ()>) {
        let mut stop = std::pin::pin!(stop);
        loop {
            let delivered = self.deliver_batch(consumers).await;
            let pause = async {
                match delivered {
                    Ok(0) => drop(tokio::time::timeout(LOOK_EVERY, self.arrived.notified()).await),
                    Ok(_) => {}
                    Err(error) => {
                        tracing::error!(%error, "queued messages could not be delivered");
                        tokio::time::sleep(LOOK_EVERY).await;
                    }
                }
            };
            tokio::select! { biased; () = &mut stop => return, () = pause => {} }
        }
    }

    /// Deliver the oldest messages that are ready, and say how many there were.
    pub async fn deliver_batch(&self, consumers: &Consumers) -> Result<usize> {
        let rows = self.store.query(&Query::due_by(PARTITION.to_owned(), self.clock.now(), LARGEST_BATCH)).await?.rows;
        let messages: Vec<_> = rows.iter().map(|(_, item)| item.value.clone()).collect();
        for at in consumers.handle(&messages).await {
            let again = self.key_at(later(self.clock.now(), RETRY_AFTER));
            self.write(&[Write::put(again, Condition::Any, messages[at].clone())]).await?;
        }
        let remove = |(sort, _)| Write::delete(Key { partition: PARTITION.to_owned(), sort }, Condition::Any);
        let removals: Vec<_> = rows.into_iter().map(remove).collect();
        futures_util::future::try_join_all(removals.chunks(limits::COMMIT_WRITES).map(|some| self.write(some))).await?;
        Ok(messages.len())
    }

    fn key_at(&self, ready: Timestamp) -> Key {
        Key { partition: PARTITION.to_owned(), sort: (ready, self.clock.new_id::<Uuid>()).to_key() }
    }

    async fn write(&self, writes: &[Write]) -> Result<()> {
        retry(|| async { self.store.commit(Commit::new(writes.to_vec(), self.clock.now())?).await }).await
    }
}
