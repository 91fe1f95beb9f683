use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use esteira_app::App;
use esteira_core::{Clock, Result, Valid};
use esteira_embedded::{DataDir, LocalQueue, UrlSigner};
use esteira_identity::{NewUser, Post};
use esteira_outbound::mail::Mailer;
use esteira_store::ports::{Blobs, Dispatcher, Store, Wake};
use esteira_store::{Adapters, Storage};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::dynamo::Wire;
use super::{Client, Firm};

pub const ADMIN_EMAIL: &str = "root@example.com";
pub const PASSWORD: &str = "correct horse";
const SIGNING_KEY: &str = "0123456789abcdef0123456789abcdef";
/// 2027-01-15T08:00:00Z
const START: Timestamp = Timestamp::constant(1_800_000_000, 0);
/// One DynamoDB call in this many meets a fault.
const FAULT_PERIOD: u64 = 17;

pub enum Backend {
    Sqlite,
    Dynamo,
}

/// A dispatcher that only takes note, so that work is done when the test says so.
#[derive(Default)]
pub struct Wakes(pub Mutex<Vec<Wake>>);

#[async_trait]
impl Dispatcher for Wakes {
    async fn wake(&self, rows: Vec<Wake>) -> Result<()> {
        self.0.lock().extend(rows);
        Ok(())
    }
}

/// One installation with its first admin.
pub struct World {
    pub app: App,
    pub adapters: Adapters,
    pub storage: Storage,
    pub clock: Clock,
    pub wakes: Arc<Wakes>,
    pub queue: Arc<LocalQueue>,
    /// Sends no credential.
    pub anyone: Client,
    pub mail_folder: PathBuf,
    _folder: TempDir,
}

impl World {
    pub async fn new(backend: Backend) -> Self {
        Self::on(|data| match backend {
            Backend::Sqlite => Arc::new(data.store().unwrap()),
            Backend::Dynamo => Arc::new(Wire::new(FAULT_PERIOD).store()),
        })
        .await
    }

    pub async fn on(store: impl FnOnce(&DataDir) -> Arc<dyn Store>) -> Self {
        Self::with_blobs(store, None).await
    }

    /// Blobs are in a folder unless others are given.
    pub async fn with_blobs(store: impl FnOnce(&DataDir) -> Arc<dyn Store>, other: Option<Arc<dyn Blobs>>) -> Self {
        let (folder, clock, wakes) = (TempDir::new().unwrap(), Clock::manual(START), Arc::new(Wakes::default()));
        let data = DataDir::open(folder.path()).unwrap();
        let blobs = Arc::new(data.blobs(UrlSigner::new("http://127.0.0.1", SIGNING_KEY, clock.clone()).unwrap()));
        let store = store(&data);
        let queue = Arc::new(LocalQueue::new(store.clone(), clock.clone()));
        let adapters = Adapters {
            store,
            blobs: other.unwrap_or(blobs.clone()),
            dispatcher: wakes.clone(),
            queue: queue.clone(),
            clock: clock.clone(),
        };
        let storage = Storage::open(adapters.clone()).await.unwrap();
        let mail_folder = data.mail_folder().unwrap();
        let app =
            App::new(storage.clone(), SIGNING_KEY, blobs.routes(), post(Mailer::folder(mail_folder.clone())), None)
                .unwrap();
        let admin = NewUser {
            email: ADMIN_EMAIL.into(),
            password: PASSWORD.into(),
            first_name: "Root".into(),
            last_name: None,
        };
        app.identity.users.create_first_admin(Valid::new(admin).unwrap()).await.unwrap();
        Self {
            anyone: Client::new(app.router.clone()),
            app,
            adapters,
            storage,
            clock,
            wakes,
            queue,
            mail_folder,
            _folder: folder,
        }
    }

    /// Another server with this installation's key, that starts now and remembers nothing.
    pub async fn server_on(adapters: Adapters) -> Result<App> {
        App::new(Storage::open(adapters).await?, SIGNING_KEY, axum::Router::new(), post(Mailer::nowhere()), None)
    }

    pub async fn other_server(&self) -> App {
        Self::server_on(self.adapters.clone()).await.unwrap()
    }

    /// Every key and value in the store, as text.
    pub async fn dump(&self) -> String {
        let (mut rows, mut more) = (Vec::new(), true);
        while more {
            let page = self.adapters.store.scan(rows.last().map(|(key, _)| key)).await.unwrap();
            more = page.more;
            rows.extend(page.rows);
        }
        rows.iter().map(|(key, item)| format!("{key:?} {}\n", String::from_utf8_lossy(&item.value))).collect()
    }

    pub async fn login(&self, email: &str) -> Value {
        self.anyone.post("/api/auth/login", json!({"email": email, "password": PASSWORD})).await.ok()
    }

    /// The super admin, with no tenant.
    pub async fn root(&self) -> Client {
        self.anyone.with_token(&self.login(ADMIN_EMAIL).await["accessToken"])
    }

    pub async fn enter(&self, email: &str, slug: &str) -> Client {
        let signed_in = self.anyone.with_token(&self.login(email).await["accessToken"]);
        signed_in.with_token(
            &signed_in.post("/api/auth/select-tenant", json!({"tenantSlug": slug})).await.ok()["accessToken"],
        )
    }

    pub async fn firm(&self) -> Firm<'_> {
        Firm::new(self, "acme").await
    }

    /// Deliver queued messages and do the work that is due, until none is left.
    pub async fn settle(&self) {
        loop {
            let delivered = self.queue.deliver_batch(&self.app.consumers).await.unwrap();
            let due = self.app.workers.due(self.clock.now(), 1_000).await.unwrap();
            if delivered == 0 && due.is_empty() {
                return;
            }
            for wake in due {
                self.app.workers.run(&wake.key).await.unwrap();
            }
        }
    }

    pub async fn pass(&self, time: Duration) {
        self.clock.advance(time);
        self.settle().await;
    }

    /// Each list, counter and declared work row equals what the records say.
    pub async fn assert_consistent(&self) {
        assert_eq!(esteira_app::audit().run(&self.storage).await.unwrap(), [""; 0]);
    }
}

fn post(mailer: Mailer) -> Post {
    Post { mailer: Arc::new(mailer), public_url: "http://127.0.0.1/".into() }
}
