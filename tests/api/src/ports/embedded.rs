//! What only the embedded adapters do.

use std::sync::Arc;

use esteira_core::{Clock, KeyPart, later};
use esteira_embedded::{DataDir, Scheduler};
use esteira_store::ports::{Dispatcher, Lane, Store};
use esteira_store::work::{Job, Work, Workers};
use esteira_store::{Adapters, Storage};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::sync::mpsc;

use super::store::key;
use crate::support::{Backend, MINUTE, Wakes, World};

#[derive(Serialize, Deserialize)]
struct Ping(u32);

impl Work for Ping {
    const KIND: &'static str = "ping";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.0
    }
}

/// Schedule more pings than run at once, and see each arrive once. With `lose_wake_ups` only the sweep can find them.
async fn the_scheduler_runs_a_backlog(lose_wake_ups: bool) {
    let (world, clock) = (World::new(Backend::Sqlite).await, Clock::system());
    let (scheduler, dispatcher) = Scheduler::new(&clock);
    let dispatcher: Arc<dyn Dispatcher> = if lose_wake_ups { Arc::new(Wakes::default()) } else { Arc::new(dispatcher) };
    let storage = Storage::open(Adapters { dispatcher, clock: clock.clone(), ..world.adapters.clone() }).await.unwrap();
    let (sender, mut pings) = mpsc::unbounded_channel();
    let workers = Workers::new(storage.clone()).on(move |job: Job<Ping>| {
        sender.send(job.work.0).unwrap();
        async { Ok(()) }
    });
    let db = storage.platform();
    let mut tx = db.tx();
    (0..1_000).for_each(|number| tx.schedule(clock.now(), &Ping(number)));
    tx.schedule(later(clock.now(), 60 * MINUTE), &Ping(u32::MAX));
    tx.commit().await.unwrap();
    let mut arrived = Vec::new();
    let all_arrived = async {
        while arrived.len() < 1_000 {
            arrived.push(pings.recv().await.unwrap());
        }
    };
    tokio::time::timeout(MINUTE, scheduler.run(Arc::new(workers), all_arrived)).await.unwrap();
    arrived.sort_unstable();
    assert!(arrived.into_iter().eq(0..1_000) && pings.is_empty());
    let left = Workers::new(storage).due(Timestamp::MAX, 10).await.unwrap();
    assert_eq!(left.iter().filter(|wake| wake.lane == Lane::Engine).count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_scheduler_runs_what_it_is_woken_for() {
    the_scheduler_runs_a_backlog(false).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sweep_covers_for_lost_wake_ups() {
    the_scheduler_runs_a_backlog(true).await;
}

#[tokio::test]
async fn a_purge_removes_only_what_has_expired() {
    let folder = TempDir::new().unwrap();
    let (store, now) = (DataDir::open(folder.path()).unwrap().store().unwrap(), Timestamp::constant(1_000, 0));
    store.increment(&key("p", "old"), 1, now).await.unwrap();
    store.increment(&key("p", "new"), 1, later(now, MINUTE)).await.unwrap();
    assert_eq!(store.purge_expired(now).await.unwrap(), 1);
    assert_eq!(store.scan(None).await.unwrap().rows.into_iter().map(|(key, _)| key.sort).collect::<Vec<_>>(), ["new"]);
}

#[test]
fn a_data_folder_has_one_user_and_keeps_its_key() {
    let folder = TempDir::new().unwrap();
    let first = DataDir::open(folder.path()).unwrap();
    let key = first.signing_key().unwrap();
    assert!(DataDir::open(folder.path()).err().unwrap().to_string().contains("another esteira process"));
    drop(first);
    assert_eq!(DataDir::open(folder.path()).unwrap().signing_key().unwrap(), key);
}
