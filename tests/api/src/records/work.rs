use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use esteira_core::{Error, Result, later};
use esteira_store::ports::Wake;
use esteira_store::retry;
use esteira_store::work::{Job, Outcome, Workers};
use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::sync::Notify;

use super::{Alarm, Crate, change, remove};
use crate::support::memory::MemoryStore;
use crate::support::{MINUTE, SECOND, World};

/// Set crate 1's alarm a minute ahead, and return the wake-up that its commit sent.
async fn set_alarm(world: &World) -> Wake {
    change(&world.storage.platform(), 1, |it| it.alarm = Some(later(world.clock.now(), MINUTE))).await;
    world.wakes.0.lock().pop().unwrap()
}

/// Notes each ring in the crate, together with the end of the work.
async fn ring(job: Job<Alarm>) -> Result<()> {
    retry(|| async {
        let (mut stored, mut tx) = (job.db.get::<Crate>(&job.work.0).await?.unwrap(), job.db.tx());
        stored.alarm = None;
        stored.filler.push('!');
        tx.save(&stored);
        job.finish(tx).await
    })
    .await
}

async fn rings(world: &World) -> usize {
    world.storage.platform().get::<Crate>(&1).await.unwrap().unwrap().filler.len()
}

async fn early_doubled_and_late_wake_ups_do_the_work_once(world: &World) {
    let (workers, wake) = (Workers::new(world.storage.clone()).on(ring), set_alarm(world).await);
    assert_eq!(workers.run(&wake.key).await.unwrap(), Outcome::Later(wake.due));
    assert_eq!((workers.due(world.clock.now(), 10).await.unwrap(), rings(world).await), (vec![], 0));
    world.clock.advance(MINUTE);
    assert_eq!(workers.due(world.clock.now(), 10).await.unwrap(), std::slice::from_ref(&wake));
    assert!(join_all((0..8).map(|_| workers.run(&wake.key))).await.iter().all(Result::is_ok));
    assert_eq!((workers.run(&wake.key).await.unwrap(), rings(world).await), (Outcome::Done, 1));
    remove(&world.storage.platform(), 1).await;
}

async fn work_that_its_record_no_longer_declares_is_gone(world: &World) {
    set_alarm(world).await;
    remove(&world.storage.platform(), 1).await;
    assert_eq!(world.app.workers.due(Timestamp::MAX, 10).await.unwrap(), []);
}

async fn declared_work_outlives_a_handler_that_saw_nothing_to_do(world: &World) {
    let (blind, wake) = (Workers::new(world.storage.clone()).on(async |_: Job<Alarm>| Ok(())), set_alarm(world).await);
    world.clock.advance(MINUTE);
    assert_eq!(blind.run(&wake.key).await.unwrap(), Outcome::Later(later(world.clock.now(), 2 * SECOND)));
    world.clock.advance(2 * SECOND);
    Workers::new(world.storage.clone()).on(ring).run(&wake.key).await.unwrap();
    assert_eq!(rings(world).await, 1);
    remove(&world.storage.platform(), 1).await;
}

async fn failed_work_is_tried_again_at_growing_intervals(world: &World) {
    let attempts = Arc::new(AtomicU32::new(0));
    let workers = Workers::new(world.storage.clone()).on_with(&attempts, async |attempts, job| {
        if attempts.fetch_add(1, Relaxed) < 3 { Err(Error::internal("not yet")) } else { ring(job).await }
    });
    let wake = set_alarm(world).await;
    world.clock.advance(MINUTE);
    for pause in [2, 4, 8] {
        assert_eq!(workers.run(&wake.key).await.unwrap(), Outcome::Later(later(world.clock.now(), pause * SECOND)));
        assert_eq!(workers.due(world.clock.now(), 10).await.unwrap(), []);
        world.clock.advance(pause * SECOND);
    }
    assert_eq!((workers.run(&wake.key).await.unwrap(), rings(world).await), (Outcome::Done, 1));
    remove(&world.storage.platform(), 1).await;
}

on_both_stores!(
    early_doubled_and_late_wake_ups_do_the_work_once,
    work_that_its_record_no_longer_declares_is_gone,
    declared_work_outlives_a_handler_that_saw_nothing_to_do,
    failed_work_is_tried_again_at_growing_intervals,
);

/// A worker that has taken the alarm and stalls until it is released, and a second one that is ready to take over.
async fn with_a_stalled_worker(meanwhile: impl AsyncFnOnce(&World, &Workers, &Wake)) -> usize {
    let world = World::on(|_| Arc::new(MemoryStore::default())).await;
    let (release, wake) = (Arc::new(Notify::new()), set_alarm(&world).await);
    let stalling = Workers::new(world.storage.clone()).on_with(&release, async |release, job| {
        release.notified().await;
        ring(job).await
    });
    world.clock.advance(MINUTE);
    let other = async {
        tokio::task::yield_now().await;
        meanwhile(&world, &Workers::new(world.storage.clone()).on(ring), &wake).await;
        release.notify_one();
    };
    assert_eq!(tokio::join!(stalling.run(&wake.key), other).0.unwrap(), Outcome::Done);
    rings(&world).await
}

#[tokio::test(start_paused = true)]
async fn a_slow_worker_keeps_its_lease_by_renewing_it() {
    let rung = with_a_stalled_worker(async |world, other, wake| {
        for _ in 0..20 {
            world.clock.advance(2 * SECOND);
            tokio::time::sleep(2 * SECOND).await;
            assert!(matches!(other.run(&wake.key).await.unwrap(), Outcome::Later(_)));
        }
    });
    assert_eq!(rung.await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_lost_its_lease_commits_nothing() {
    let rung = with_a_stalled_worker(async |world, other, wake| {
        world.clock.advance(MINUTE);
        assert_eq!((other.run(&wake.key).await.unwrap(), rings(world).await), (Outcome::Done, 1));
    });
    assert_eq!(rung.await, 1);
}
