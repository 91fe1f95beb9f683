//! Two servers on one store. One that dies loses all that it was doing, and the next call starts another.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use esteira_app::App;
use esteira_core::random;
use esteira_embedded::LocalQueue;
use esteira_store::Adapters;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::faults::{Link, Weather};
use crate::support::memory::{MemoryBlobs, MemoryStore};
use crate::support::{Answer, Client, Value, World};

pub struct Cluster {
    /// Its own server meets no faults. It is for setting up and for checking.
    pub world: Arc<World>,
    pub weather: Arc<Weather>,
    store: Arc<MemoryStore>,
    blobs: Arc<MemoryBlobs>,
    servers: [RefCell<Option<Rc<Server>>>; 2],
}

struct Server {
    app: App,
    link: Arc<Link>,
    queue: Arc<LocalQueue>,
}

impl Cluster {
    pub async fn new() -> Self {
        let (store, blobs) = (Arc::new(MemoryStore::default()), Arc::new(MemoryBlobs::default()));
        let world = Arc::new(World::with_blobs(|_| store.clone(), Some(blobs.clone())).await);
        Self { world, weather: Arc::default(), store, blobs, servers: Default::default() }
    }

    /// None when the caller cannot know what became of the request.
    pub async fn send(&self, client: &Client, method: &str, path: &str, body: &Value) -> Option<Answer> {
        let server = self.any_server().await?;
        let answer =
            unless_dead(&server.link, client.at(server.app.router.clone()).json(method, path, body.clone())).await?;
        assert_ne!(answer.status, 500, "{method} {path}");
        (answer.status < 500).then_some(answer)
    }

    /// Send the request until it is answered.
    pub async fn insist(&self, client: &Client, method: &str, path: &str, body: Value) -> Answer {
        loop {
            match self.send(client, method, path, &body).await {
                Some(answer) => return answer,
                None => sleep(TICK / 5).await,
            }
        }
    }

    /// Deliver wake-ups in any order, early or late, and sweep now and then. It never returns.
    pub async fn run_workers(&self) {
        let woken = async || loop {
            sleep(TICK / 2).await;
            let now = self.world.clock.now();
            let mut wakes = self
                .world
                .wakes
                .0
                .lock()
                .extract_if(.., |wake| (wake.due <= now) != self.weather.strikes(20))
                .collect::<Vec<_>>();
            wakes.sort_by_cached_key(|_| random::bits());
            join_all(
                wakes.iter().map(|wake| self.on_any_server(async |server| server.app.workers.run(&wake.key).await)),
            )
            .await;
        };
        let sweep = async || loop {
            sleep(TICK * 10).await;
            let due =
                self.on_any_server(async |server| server.app.workers.due(self.world.clock.now(), 100).await).await;
            self.world.wakes.0.lock().extend(due.and_then(Result::ok).unwrap_or_default());
        };
        let consume = async || loop {
            sleep(TICK * 2).await;
            self.on_any_server(async |server| server.queue.deliver_batch(&server.app.consumers).await).await;
        };
        tokio::join!(woken(), woken(), sweep(), consume(), consume());
    }

    pub fn assert_no_orphan_blob(&self) {
        let rows = self.store.0.lock();
        for key in self.blobs.0.lock().keys() {
            assert!(
                rows.values().any(|item| String::from_utf8_lossy(&item.value).contains(key)),
                "no row names the blob {key}"
            );
        }
    }

    async fn on_any_server<T>(&self, work: impl AsyncFnOnce(&Server) -> T) -> Option<T> {
        let server = self.any_server().await?;
        unless_dead(&server.link, work(&server)).await
    }

    async fn any_server(&self) -> Option<Rc<Server>> {
        let slot = &self.servers[random::below(self.servers.len())];
        if let Some(server) = slot.borrow().clone().filter(|server| !server.link.dead.is_cancelled()) {
            return Some(server);
        }
        let link =
            Arc::new(Link { world: self.world.clone(), weather: self.weather.clone(), dead: Default::default() });
        let (clock, queue) =
            (self.world.clock.clone(), Arc::new(LocalQueue::new(link.clone(), self.world.clock.clone())));
        let adapters = Adapters {
            store: link.clone(),
            blobs: link.clone(),
            dispatcher: link.clone(),
            queue: queue.clone(),
            clock,
        };
        let app = unless_dead(&link, World::server_on(adapters)).await?.ok()?;
        slot.borrow_mut().insert(Rc::new(Server { app, link, queue })).clone().into()
    }
}

async fn unless_dead<T>(link: &Link, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! { biased; () = link.dead.cancelled() => None, done = work => Some(done) }
}
