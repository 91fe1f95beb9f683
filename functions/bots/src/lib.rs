//! Bots and their runs: the app side under `/api`, and under `/v1` the API that a bot's agents call.

mod agents;
mod downtime;
mod files;
mod fleet;
mod forms;
mod items;
mod registry;
mod runs;
mod schedules;
mod screenshots;

use std::sync::Arc;

pub use agents::{Agent, Secrets, Standing};
pub use downtime::listening_since;
use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_store::work::Workers;
use esteira_store::{Audit, Storage};
pub use files::{Download, StepFiles};
pub use fleet::{Sighting, record_sighting};
use jiff::Timestamp;
pub use registry::NewBot;
pub use runs::{NewRun, RunId, StepRunEnded, steps};

use crate::agents::Agents;
use crate::files::Files;
use crate::fleet::Fleet;
use crate::forms::Forms;
use crate::items::Items;
use crate::registry::Registry;
use crate::runs::Runs;
use crate::schedules::Schedules;
use crate::screenshots::Screenshots;

/// Where screenshots and file parameters are kept.
const FOLDER: &str = "attachments";

#[derive(Clone, Copy)]
pub struct Settings {
    /// An operator may forbid them, since a screen shows whatever the bot sees.
    pub screenshots: bool,
}

pub struct Bots {
    pub registry: Registry,
    secrets: Arc<Secrets>,
    runs: Runs,
    agents: Agents,
    items: Items,
    screenshots: Screenshots,
    files: Files,
    forms: Forms,
    fleet: Fleet,
    schedules: Schedules,
}

type Group = State<Arc<Bots>>;

impl AsRef<Secrets> for Bots {
    fn as_ref(&self) -> &Secrets {
        &self.secrets
    }
}

impl Bots {
    pub fn new(storage: &Storage, secrets: Arc<Secrets>, step_files: Arc<dyn StepFiles>, settings: Settings) -> Self {
        Self {
            registry: Registry::new(storage.clone(), secrets.clone()),
            secrets,
            runs: Runs::new(storage.clone()),
            agents: Agents::new(storage.clone()),
            items: Items::new(storage.clone()),
            screenshots: Screenshots::new(storage.clone(), settings),
            files: Files::new(storage.clone(), step_files),
            forms: Forms::new(storage.clone()),
            fleet: Fleet::new(storage.clone()),
            schedules: Schedules::new(storage.clone()),
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        let of_runs = [items::app_routes(), screenshots::app_routes(), files::app_routes()];
        let of_agents = [items::agent_routes(), screenshots::agent_routes(), files::agent_routes()];
        tagged("bots", registry::routes().merge(fleet::routes()).merge(schedules::routes()).merge(forms::routes()))
            .merge(tagged("bot runs", of_runs.into_iter().fold(runs::routes(), OpenApiRouter::merge)))
            .merge(tagged("agents", of_agents.into_iter().fold(agents::routes(), OpenApiRouter::merge)))
    }

    /// `reachable_since` is when agents could last begin to reach this installation. Silence before it is not theirs.
    pub fn work(workers: Workers, reachable_since: Timestamp) -> Workers {
        workers
            .on(move |job| runs::check_run(job, reachable_since))
            .on(move |job| fleet::check_presence(job, reachable_since))
            .on(schedules::fire)
    }

    pub fn records(audit: Audit) -> Audit {
        audit
            .knowing::<registry::Bot>()
            .knowing::<registry::BotSecret>()
            .knowing::<runs::Run>()
            .knowing::<runs::RunParams>()
            .knowing::<runs::KeySlot>()
            .knowing::<runs::Deduplication>()
            .knowing::<items::Bucket>()
            .knowing::<screenshots::RunScreenshots>()
            .knowing::<files::ParamFile>()
            .knowing::<forms::ParamForm>()
            .knowing::<fleet::FleetInstance>()
            .knowing::<fleet::MachineHour>()
            .knowing::<schedules::Schedule>()
    }
}
