//! The whole product on one data folder: HTTP, workers and housekeeping, until it is told to stop.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use esteira_app::App;
use esteira_core::{Clock, Error, Result};
use esteira_embedded::{DataDir, LocalQueue, Scheduler, SqliteStore, UrlSigner};
use esteira_store::{Adapters, Storage};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::proxies::TrustedProxies;
use crate::{connections, outside};

/// How long requests and work in progress get to finish. What is cut off was not acknowledged, or is run again.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(20);
const COLLECT_EVERY: Duration = Duration::from_secs(2);
const PURGE_EVERY: Duration = Duration::from_secs(60);

pub struct Server {
    pub app: App,
    pub url: String,
    listener: TcpListener,
    proxies: Arc<TrustedProxies>,
    scheduler: Scheduler,
    store: Arc<SqliteStore>,
    queue: Arc<LocalQueue>,
    stopping: watch::Receiver<bool>,
    _data: DataDir,
}

impl Server {
    pub async fn open(data: &Path, address: &str) -> Result<Self> {
        let cannot_listen = |error| Error::internal(format_args!("cannot listen on {address}: {error}"));
        let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
        let url = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
        let (data, clock) = (DataDir::open(data)?, Clock::system());
        let (store, (scheduler, dispatcher)) = (Arc::new(data.store()?), Scheduler::new(&clock));
        let (key, public_url) = (data.signing_key()?, public_url()?.unwrap_or_else(|| url.clone()));
        let blobs = Arc::new(data.blobs(UrlSigner::new(&public_url, &key, clock.clone())?));
        let queue = Arc::new(LocalQueue::new(store.clone(), clock.clone()));
        let dispatcher = Arc::new(dispatcher);
        let adapters = Adapters { store: store.clone(), blobs: blobs.clone(), dispatcher, queue: queue.clone(), clock };
        let app = App::new(
            Storage::open(adapters).await?,
            &key,
            blobs.routes(),
            outside::post(&data, public_url)?,
            outside::sso()?,
        )?;
        let proxies = Arc::new(TrustedProxies::parse(&crate::setting("ESTEIRA_TRUSTED_PROXIES").unwrap_or_default())?);
        Ok(Self { app, url, listener, proxies, scheduler, store, queue, stopping: on_stop_signal()?, _data: data })
    }

    /// Serve until Ctrl-C or SIGTERM, then let what has begun finish.
    pub async fn run(self) {
        let stopping = self.stopping;
        let http = tokio::spawn(connections::accept(self.listener, self.app.router, self.proxies, stopping.clone()));
        let work = tokio::spawn(self.scheduler.run(self.app.workers, stopped(stopping.clone())));
        let (queue, consumers, stop) = (self.queue, self.app.consumers, stopped(stopping.clone()));
        let messages = tokio::spawn(async move { queue.run(&consumers, stop).await });
        tokio::select! {
            () = stopped(stopping) => tracing::info!("stopping"),
            () = purge_expired(&self.store) => {}
            () = return_free_memory() => {}
        }
        if tokio::time::timeout(SHUTDOWN_GRACE, async { tokio::join!(http, work, messages) }).await.is_err() {
            tracing::warn!("stopped before everything in progress had finished");
        }
    }
}

pub async fn stopped(mut stopping: watch::Receiver<bool>) {
    let _ = stopping.wait_for(|stopping| *stopping).await;
}

fn public_url() -> Result<Option<String>> {
    match crate::setting("ESTEIRA_PUBLIC_URL") {
        Some(url) if !url.starts_with("http://") && !url.starts_with("https://") => {
            Err(Error::internal("ESTEIRA_PUBLIC_URL must start with http:// or https://"))
        }
        url => Ok(url),
    }
}

fn on_stop_signal() -> Result<watch::Receiver<bool>> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_shutdown());
    let (mut interrupt, mut terminate) = (signals.0.map_err(Error::internal)?, signals.1.map_err(Error::internal)?);
    let (stop, stopping) = watch::channel(false);
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        stop.send_replace(true);
    });
    Ok(stopping)
}

/// The allocator gives memory back only as it is used, so an idle server would keep the 19 MB of each password hash.
async fn return_free_memory() {
    loop {
        mimalloc::collect(true);
        tokio::time::sleep(COLLECT_EVERY).await;
    }
}

async fn purge_expired(store: &SqliteStore) {
    loop {
        match store.purge_expired(Clock::system().now()).await {
            Ok(1..) => continue,
            Ok(_) => {}
            Err(error) => tracing::error!(%error, "expired rows were not removed"),
        }
        tokio::time::sleep(PURGE_EVERY).await;
    }
}
