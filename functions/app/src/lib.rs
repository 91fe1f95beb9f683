//! Connects the route groups to each other and to a `Storage`, the same for both ways to run.
//!
//! Each group has its own constructor, so a binary that serves one group links only that one.

mod bot_steps;
mod tenancy;

use std::sync::Arc;

use axum::Router;
pub use bot_steps::BotSteps;
use esteira_bots::{Bots, Secrets};
use esteira_core::Result;
use esteira_http::uploads;
use esteira_identity::{Authenticator, Directory, Identity, Post, Provider, Tokens};
use esteira_process::Process;
use esteira_store::work::Workers;
use esteira_store::{Audit, Consumers, Storage};
use esteira_telemetry::Telemetry;
use jiff::Timestamp;
use utoipa::openapi::OpenApi;

/// What every group is built from.
pub struct Wiring {
    pub storage: Storage,
    tenants: Arc<tenancy::Tenants>,
    pub bot_secrets: Arc<Secrets>,
    pub authenticator: Arc<Authenticator>,
}

impl Wiring {
    pub fn new(storage: Storage, signing_key: &str) -> Result<Self> {
        let authenticator = Arc::new(Authenticator::new(&storage, Tokens::new(signing_key)?));
        let tenants = Arc::new(tenancy::Tenants(Directory::new(&storage)));
        let bot_secrets = Arc::new(Secrets::new(storage.clone(), tenants.clone()));
        Ok(Self { storage, tenants, bot_secrets, authenticator })
    }

    pub fn identity(&self, sso: Option<Provider>) -> Arc<Identity> {
        Arc::new(Identity::new(&self.storage, &self.authenticator, sso))
    }

    pub fn process(&self) -> Arc<Process> {
        process(&self.storage)
    }

    pub fn bots(&self) -> Arc<Bots> {
        // Any other value turns them off, so that a misspelt "off" does not leave them on.
        let screenshots =
            std::env::var_os("ESTEIRA_SCREENSHOTS").is_none_or(|setting| setting.is_empty() || setting == "on");
        Arc::new(Bots::new(
            &self.storage,
            self.bot_secrets.clone(),
            Arc::new(bot_steps::BotSteps),
            esteira_bots::Settings { screenshots },
        ))
    }

    pub fn telemetry(&self) -> Arc<Telemetry> {
        Arc::new(Telemetry::new(&self.storage, self.bot_secrets.clone(), self.tenants.clone()))
    }

    /// Put the layer that every route needs around these.
    pub fn finish(&self, routes: impl Into<Router>) -> Router {
        esteira_http::finish(routes.into(), self.authenticator.clone(), self.storage.clone())
    }
}

/// Every group in one process.
pub struct App {
    pub wiring: Wiring,
    pub identity: Arc<Identity>,
    pub process: Arc<Process>,
    pub bots: Arc<Bots>,
    pub router: Router,
    pub workers: Arc<Workers>,
    pub consumers: Consumers,
}

impl App {
    /// `file_routes` serve the signed URLs of the `Blobs` adapter.
    pub fn new(
        storage: Storage,
        signing_key: &str,
        file_routes: Router,
        post: Post,
        sso: Option<Provider>,
    ) -> Result<Self> {
        let wiring = Wiring::new(storage.clone(), signing_key)?;
        let (identity, process, bots) = (wiring.identity(sso), wiring.process(), wiring.bots());
        let routes = esteira_web::routes(openapi)
            .merge(Identity::routes().with_state(identity.clone()))
            .merge(Process::routes().with_state(process.clone()))
            .merge(uploads::routes().with_state(storage.clone()))
            .merge(esteira_events::routes().with_state(storage.clone()))
            .merge(Telemetry::routes().with_state(wiring.telemetry()))
            .merge(file_routes)
            .merge(Bots::routes().with_state(bots.clone()));
        let workers = Arc::new(Identity::work(workers(&storage, &process, storage.clock().now()), &storage, post));
        Ok(Self {
            router: wiring.finish(routes),
            workers,
            consumers: consumers(&storage),
            wiring,
            identity,
            process,
            bots,
        })
    }
}

pub fn process(storage: &Storage) -> Arc<Process> {
    Arc::new(Process::new(storage, Arc::new(bot_steps::BotSteps), Arc::new(tenancy::Tenants(Directory::new(storage)))))
}

/// The handler of every kind of work but writing to people, which `Identity::work` adds.
/// `reachable_since` is when agents could last begin to reach this installation.
pub fn workers(storage: &Storage, process: &Arc<Process>, reachable_since: Timestamp) -> Workers {
    let workers = Bots::work(process.work(Workers::new(storage.clone())), reachable_since);
    Telemetry::work(workers, reachable_since).on_with(process, bot_steps::resume)
}

/// The handler of every kind of queued message.
pub fn consumers(storage: &Storage) -> Consumers {
    Telemetry::consume(Consumers::new(storage.clone()))
}

pub fn openapi() -> OpenApi {
    esteira_http::openapi::document([
        Identity::routes().into_openapi(),
        Process::routes().into_openapi(),
        uploads::routes().into_openapi(),
        esteira_events::routes().into_openapi(),
        Bots::routes().into_openapi(),
        Telemetry::routes().into_openapi(),
    ])
}

/// An audit that knows every kind of record.
pub fn audit() -> Audit {
    let shared = Audit::default().knowing::<uploads::StagedUpload>().knowing::<esteira_events::DomainEvent>();
    Telemetry::records(Bots::records(Process::records(Identity::records(shared))))
}
