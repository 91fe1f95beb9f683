//! Bots and their runs: the app side under `/api`, and under `/v1` the API that a bot's agents call.

mod agents;
mod items;
mod registry;
mod runs;

use std::sync::Arc;

use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_store::work::Workers;
use esteira_store::{Audit, Storage};
use jiff::Timestamp;
pub use registry::NewBot;
pub use runs::{NewRun, Origin, RunId, RunStatus, StepRunEnded, steps};

use crate::agents::Agents;
use crate::items::Items;
use crate::registry::Registry;
use crate::runs::Runs;

pub struct Bots {
    pub registry: Registry,
    runs: Runs,
    agents: Agents,
    items: Items,
}

type Group = State<Arc<Bots>>;

impl Bots {
    pub fn new(storage: &Storage) -> Self {
        Self {
            registry: Registry::new(storage.clone()),
            runs: Runs::new(storage.clone()),
            agents: Agents::new(storage.clone()),
            items: Items::new(storage.clone()),
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("bots", registry::routes())
            .merge(tagged("bot runs", runs::routes().merge(items::app_routes())))
            .merge(tagged("agents", agents::routes().merge(items::agent_routes())))
    }

    /// `reachable_since` is when agents could last begin to reach this installation. Silence before it is not theirs.
    pub fn work(workers: Workers, reachable_since: Timestamp) -> Workers {
        workers.on(move |job| runs::check_silence(job, reachable_since))
    }

    pub fn records(audit: Audit) -> Audit {
        audit
            .knowing::<registry::Bot>()
            .knowing::<registry::BotSecret>()
            .knowing::<runs::Run>()
            .knowing::<runs::RunParams>()
            .knowing::<items::Bucket>()
    }
}
