//! Each signal counts once, through retries, redeliveries, races, crashes and storms.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use async_trait::async_trait;
use esteira_app::App;
use esteira_core::{Error, Result};
use esteira_store::Adapters;
use esteira_store::ports::{Commit, Item, Key, Query, Queue, Rows, Store};
use futures_util::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Scene, envelope, queue};
use crate::support::{HOUR, MINUTE, Value, World, assert_has, column, json};

on_both_stores!(
    a_retried_envelope_counts_once,
    an_id_is_the_bots_whatever_it_comes_with,
    an_id_is_forgotten_after_a_week,
    an_envelope_that_was_not_queued_is_not_acknowledged,
    racing_consumers_count_once,
    a_crash_between_commits_counts_once,
    a_storm_keeps_an_exact_count_and_writes_few_rows,
    a_storm_in_small_batches_writes_few_rows_too,
    a_storm_within_one_instant_is_exact_too,
    a_batch_may_hold_any_number_of_subjects_and_hours,
    an_envelope_of_large_samples_over_many_hours_fits_its_commits,
);

/// Stands between a server and the world's store, and in for its queue.
struct Tap {
    store: Arc<dyn Store>,
    messages: Mutex<Vec<String>>,
    /// Commits and messages that succeed before it crashes.
    lives: AtomicUsize,
    rows: AtomicUsize,
}

impl Tap {
    async fn server(world: &World) -> (Arc<Self>, App) {
        let (store, lives) = (world.adapters.store.clone(), usize::MAX.into());
        let tap = Arc::new(Self { store, messages: Mutex::default(), lives, rows: 0.into() });
        let adapters = Adapters { store: tap.clone(), queue: tap.clone(), ..world.adapters.clone() };
        (tap, World::server_on(adapters).await.unwrap())
    }

    /// The messages that these items become.
    async fn capture(&self, scene: &Scene<'_>, server: &App, items: &[Value]) -> Vec<String> {
        queue(&scene.bot.at(server.router.clone()), items).await;
        std::mem::take(&mut self.messages.lock())
    }

    fn survive(&self) -> Result<()> {
        let lived = self.lives.fetch_update(SeqCst, SeqCst, |lives| lives.checked_sub(1));
        lived.map(drop).map_err(|_| Error::unavailable("crashed"))
    }
}

#[async_trait]
impl Queue for Tap {
    async fn send(&self, message: String) -> Result<()> {
        self.survive().map(|()| self.messages.lock().push(message))
    }
}

#[async_trait]
impl Store for Tap {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        self.store.get(key).await
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        self.store.get_many(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        self.store.query(query).await
    }

    async fn commit(&self, commit: Commit) -> Result<()> {
        self.survive()?;
        let rows = commit.writes().len();
        self.store.commit(commit).await?;
        self.rows.fetch_add(rows, SeqCst);
        Ok(())
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        self.store.increment(key, by, expires).await
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        self.store.scan(after).await
    }

    fn counter_stripes(&self) -> usize {
        self.store.counter_stripes()
    }
}

impl Scene<'_> {
    /// The same error, over and over, `apart` from each other and ending now.
    fn storm(&self, events: u32, apart: Duration) -> Vec<Value> {
        (0..events).rev().map(|age| self.event(json!({"timestamp": self.now() - age * apart}))).collect()
    }

    /// Of every kind, with ids that go to pages and ids that get rows.
    fn mixture(&self) -> Vec<Value> {
        let others = (0..10).flat_map(|_| [self.error("raro"), self.transaction("run", 5, json!({}))]);
        self.storm(240, Duration::from_millis(10))
            .into_iter()
            .chain(others)
            .chain([self.check_in("error", json!({}))])
            .collect()
    }

    async fn assert_counted_mixtures(&self, times: usize) {
        assert_has(&self.list("issues?q=sem").await, json!([{"occurrences": 240 * times}]));
        assert_has(&self.list("issues?q=raro").await, json!([{"occurrences": 10 * times}]));
        let series = self.get(&format!("{}/series", self.first("transactions").await)).await;
        assert_eq!([&self.list("transactions").await[0]["count"], &series["total"]["count"]], [10 * times; 2]);
        assert_has(&self.told("issue.opened").await, json!([{}, {}]));
        assert_eq!(self.told("check_in.failed").await.as_array().unwrap().len(), times);
    }
}

async fn a_retried_envelope_counts_once(world: &World) {
    let scene = Scene::new(world).await;
    let items = scene.mixture();
    scene.send(items[..20].to_vec()).await;
    scene.send([items.clone(), items.clone()].concat()).await;
    world.pass(MINUTE).await;
    for some in items.chunks(40) {
        scene.send(some.to_vec()).await;
    }
    scene.assert_counted_mixtures(1).await;
}

async fn an_id_is_the_bots_whatever_it_comes_with(world: &World) {
    let scene = Scene::new(world).await;
    let event = |message| scene.event(json!({"event_id": "1", "message": message}));
    scene.send([event("um"), event("dois")]).await;
    world.pass(MINUTE).await;
    scene.send([event("um"), event("três"), scene.transaction("run", 5, json!({"event_id": "1"}))]).await;
    assert_has(&scene.list("issues").await, json!([{"occurrences": 1}]));
    assert_has(&scene.list("transactions").await, json!([{"count": 1}]));
}

async fn an_id_is_forgotten_after_a_week(world: &World) {
    let mut scene = Scene::new(world).await;
    let items = [scene.storm(250, Duration::ZERO), vec![scene.error("raro")]].concat();
    for (wait, storm, rare) in [(Duration::ZERO, 250, 1), (167 * HOUR, 250, 1), (HOUR, 500, 2)] {
        scene.firm.pass(wait).await;
        scene.send(items.clone()).await;
        assert_has(&scene.list("issues?q=sem").await, json!([{"occurrences": storm}]));
        assert_has(&scene.list("issues?q=raro").await, json!([{"occurrences": rare}]));
    }
}

async fn an_envelope_that_was_not_queued_is_not_acknowledged(world: &World) {
    let (scene, (tap, server)) = (Scene::new(world).await, Tap::server(world).await);
    tap.lives.store(0, SeqCst);
    scene.bot.at(server.router).post("/v1/ingest", envelope(&[scene.error("falhou")])).await.fails(502, "unavailable");
}

async fn racing_consumers_count_once(world: &World) {
    let (scene, (tap, server)) = (Scene::new(world).await, Tap::server(world).await);
    let messages = tap.capture(&scene, &server, &scene.mixture()).await;
    let batches = [&messages[..], &messages[..], &messages[1..]].into_iter().chain(messages.chunks(1));
    assert_eq!(join_all(batches.map(|batch| server.consumers.handle(batch))).await.concat(), [0; 0]);
    scene.assert_counted_mixtures(1).await;
}

async fn a_crash_between_commits_counts_once(world: &World) {
    let (scene, (tap, server)) = (Scene::new(world).await, Tap::server(world).await);
    for lives in 0..5 {
        let messages = tap.capture(&scene, &server, &scene.mixture()).await;
        tap.lives.store(lives, SeqCst);
        assert!(!server.consumers.handle(&messages).await.is_empty());
        tap.lives.store(usize::MAX, SeqCst);
        assert_eq!(server.consumers.handle(&messages).await, [0; 0]);
        world.pass(MINUTE).await;
        scene.assert_counted_mixtures(lives + 1).await;
    }
}

async fn a_storm_keeps_an_exact_count_and_writes_few_rows(world: &World) {
    let (scene, (tap, server)) = (Scene::new(world).await, Tap::server(world).await);
    let (mut batches, mut rows) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        world.clock.advance(Duration::from_millis(100));
        let messages = tap.capture(&scene, &server, &scene.storm(1_000, Duration::from_micros(100))).await;
        assert_eq!(server.consumers.handle(&messages).await, [0; 0]);
        rows.push(tap.rows.swap(0, SeqCst));
        batches.extend(messages);
    }
    assert!(rows[1..].iter().all(|rows| *rows <= 12), "{rows:?}");
    assert_eq!((server.consumers.handle(&batches).await.len(), tap.rows.load(SeqCst)), (0, 0));
    let path = scene.first("issues").await;
    assert_eq!(scene.get(&path).await["occurrences"], 5_000);
    assert_eq!(column(&scene.get(&format!("{path}/series?hours=1")).await, "count"), json!([5_000]));
    assert_eq!(scene.get(&format!("{path}/events")).await.as_array().unwrap().len(), 20);
}

async fn a_storm_in_small_batches_writes_few_rows_too(world: &World) {
    let (scene, (tap, server)) = (Scene::new(world).await, Tap::server(world).await);
    for _ in 0..15 {
        tap.rows.store(0, SeqCst);
        world.clock.advance(Duration::from_millis(5));
        let messages = tap.capture(&scene, &server, &scene.storm(20, Duration::ZERO)).await;
        assert_eq!(server.consumers.handle(&messages).await, [0; 0]);
    }
    // The issue, a page of ids, and the old and new place of the issue in its list.
    assert_eq!(tap.rows.load(SeqCst), 4);
    assert_has(&scene.list("issues").await, json!([{"occurrences": 300}]));
}

async fn a_storm_within_one_instant_is_exact_too(world: &World) {
    let scene = Scene::new(world).await;
    let storm = scene.storm(700, Duration::ZERO);
    scene.send(storm[..600].to_vec()).await;
    scene.send(storm).await;
    assert_has(&scene.list("issues").await, json!([{"occurrences": 700}]));
}

async fn a_batch_may_hold_any_number_of_subjects_and_hours(world: &World) {
    let scene = Scene::new(world).await;
    let items = (0..120).flat_map(|number| {
        let (name, earlier) = (format!("n{number}"), scene.now() - number * HOUR);
        [
            scene.event(json!({"fingerprint": [name]})),
            scene.transaction(&name, 1, json!({})),
            scene.check_in("ok", json!({"monitor": name})),
            scene.transaction("spread", 1, json!({"timestamp": earlier})),
            scene.check_in("error", json!({"timestamp": scene.now() - number * MINUTE})),
        ]
    });
    scene.send(items).await;
    for (list, total) in [("issues", 120), ("transactions", 121), ("monitors", 121), ("events", 240)] {
        assert_eq!(scene.get(list).await["totalElements"], total, "{list}");
    }
    assert_has(&scene.list("transactions?q=spread").await, json!([{"count": 120}]));
}

async fn an_envelope_of_large_samples_over_many_hours_fits_its_commits(world: &World) {
    let scene = Scene::new(world).await;
    let measured = |number: u32| {
        let tags = json!({"dump": "x".repeat(if number < 30 { 0 } else { 50_000 })});
        scene.transaction("run", 1, json!({"timestamp": scene.now() - (49 - number) / 7 * HOUR, "tags": tags}))
    };
    scene.send((0..50).map(measured)).await;
    assert_has(&scene.list("transactions").await, json!([{"count": 50}]));
}
