//! The minute tick of AWS under a backlog.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use esteira_core::{Error, KeyPart, Result, later};
use esteira_lambda::sweep::sweep;
use esteira_store::Adapters;
use esteira_store::ports::{Dispatcher, Lane, Wake};
use esteira_store::work::{Job, Work, Workers};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::support::memory::MemoryStore;
use crate::support::{HOUR, MINUTE, SECOND, World};

#[derive(Serialize, Deserialize)]
struct Chore<const ENGINE: bool>(u32);

impl<const ENGINE: bool> Work for Chore<ENGINE> {
    const KIND: &'static str = if ENGINE { "engine-chore" } else { "chore" };
    const LANE: Lane = if ENGINE { Lane::Engine } else { Lane::Sweep };

    fn name(&self) -> impl KeyPart {
        self.0
    }
}

struct Down;

#[async_trait]
impl Dispatcher for Down {
    async fn wake(&self, _: Vec<Wake>) -> Result<()> {
        sleep(3 * SECOND).await;
        Err(Error::unavailable("down"))
    }
}

/// A world whose sweep rows each take `effort`.
async fn world(effort: Duration) -> (World, Workers) {
    let world = World::on(|_| Arc::new(MemoryStore::default())).await;
    let workers = Workers::new(world.storage.clone()).on(move |_: Job<Chore<false>>| async move {
        sleep(effort).await;
        Ok(())
    });
    (world, workers)
}

async fn schedule<const ENGINE: bool>(world: &World, count: u32, after: Duration) {
    let db = world.storage.platform();
    let mut tx = db.tx();
    (0..count).for_each(|number| tx.schedule(later(db.now(), after), &Chore::<ENGINE>(number)));
    tx.commit().await.unwrap();
    world.wakes.0.lock().clear();
}

async fn left(workers: &Workers, lane: Lane) -> usize {
    let rows = workers.due(Timestamp::MAX, usize::MAX).await.unwrap();
    // Scheduling many at once may leave the store some cleaning up of its own.
    rows.iter().filter(|row| row.lane == lane && row.key.sort.contains("chore/")).count()
}

#[tokio::test(start_paused = true)]
async fn it_runs_what_is_due_and_wakes_what_is_due_by_the_next_tick() {
    let (world, workers) = world(SECOND).await;
    for after in [Duration::ZERO, MINUTE, HOUR] {
        schedule::<true>(&world, 3, after).await;
        schedule::<false>(&world, 5, after).await;
    }
    let swept = sweep(&workers, &world.adapters, 2 * MINUTE).await.unwrap();
    assert_eq!((swept.ran, left(&workers, Lane::Sweep).await), (5, 10));
    assert_eq!(world.wakes.0.lock().len(), 6);
    assert_eq!(left(&workers, Lane::Engine).await, 9);
}

#[tokio::test(start_paused = true)]
async fn it_leaves_a_backlog_to_the_next_tick_with_no_row_half_done() {
    let (world, workers) = world(25 * SECOND).await;
    schedule::<false>(&world, 300, Duration::ZERO).await;
    let began = Instant::now();
    let first = sweep(&workers, &world.adapters, 2 * MINUTE).await.unwrap().ran;
    assert!(began.elapsed() < 2 * MINUTE && first < 300);
    assert_eq!(left(&workers, Lane::Sweep).await, 300 - first);
    assert_eq!(sweep(&workers, &world.adapters, 2 * MINUTE).await.unwrap().ran, 300 - first);
}

#[tokio::test(start_paused = true)]
async fn it_gives_up_on_a_row_that_would_outlast_the_function() {
    let (world, workers) = world(HOUR).await;
    schedule::<false>(&world, 1, Duration::ZERO).await;
    let began = Instant::now();
    assert!(sweep(&workers, &world.adapters, 2 * MINUTE).await.is_err());
    assert_eq!((began.elapsed(), left(&workers, Lane::Sweep).await), (2 * MINUTE, 1));
}

#[tokio::test(start_paused = true)]
async fn engine_rows_that_cannot_be_sent_do_not_hide_the_deadlines_behind_them() {
    let (world, workers) = world(SECOND).await;
    schedule::<true>(&world, 2_000, Duration::ZERO).await;
    schedule::<false>(&world, 500, SECOND).await;
    world.clock.advance(SECOND);
    let adapters = Adapters { dispatcher: Arc::new(Down), ..world.adapters.clone() };
    assert!(sweep(&workers, &adapters, 2 * MINUTE).await.is_err());
    assert!(workers.due(world.clock.now(), usize::MAX).await.unwrap().iter().all(|row| row.lane == Lane::Engine));
}
