//! Bots and their runs: the app side under `/api`, and under `/v1` the API that a bot's agents call.

mod agents;
mod downtime;
mod fleet;
mod items;
mod registry;
mod runs;

use std::sync::Arc;

pub use agents::{Agent, Secrets};
pub use downtime::listening_since;
use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_store::work::Workers;
use esteira_store::{Audit, Storage};
pub use fleet::{Sighting, record_sighting};
use jiff::Timestamp;
pub use registry::NewBot;
pub use runs::{NewRun, Origin, RunId, RunStatus, StepRunEnded, steps};

use crate::agents::Agents;
use crate::fleet::Fleet;
use crate::items::Items;
use crate::registry::Registry;
use crate::runs::Runs;

pub struct Bots {
    pub registry: Registry,
    runs: Runs,
    agents: Agents,
    items: Items,
    fleet: Fleet,
    secrets: Arc<Secrets>,
}

type Group = State<Arc<Bots>>;

impl AsRef<Secrets> for Bots {
    fn as_ref(&self) -> &Secrets {
        &self.secrets
    }
}

impl Bots {
    pub fn new(storage: &Storage, secrets: Arc<Secrets>) -> Self {
        Self {
            fleet: Fleet::new(storage.clone()),
            secrets,
            registry: Registry::new(storage.clone()),
            runs: Runs::new(storage.clone()),
            agents: Agents::new(storage.clone()),
            items: Items::new(storage.clone()),
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("bots", registry::routes().merge(fleet::routes()))
            .merge(tagged("bot runs", runs::routes().merge(items::app_routes())))
            .merge(tagged("agents", agents::routes().merge(items::agent_routes())))
    }

    /// `reachable_since` is when agents could last begin to reach this installation. Silence before it is not theirs.
    pub fn work(workers: Workers, reachable_since: Timestamp) -> Workers {
        workers
            .on(move |job| runs::check_silence(job, reachable_since))
            .on(move |job| fleet::check_presence(job, reachable_since))
    }

    pub fn records(audit: Audit) -> Audit {
        audit
            .knowing::<registry::Bot>()
            .knowing::<registry::BotSecret>()
            .knowing::<runs::Run>()
            .knowing::<runs::RunParams>()
            .knowing::<items::Bucket>()
            .knowing::<fleet::FleetInstance>()
            .knowing::<fleet::MachineHour>()
    }
}
