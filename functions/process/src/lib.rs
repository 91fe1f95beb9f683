//! Processes: deploying them, running their instances, and the tasks and jobs that those wait for.

mod abandoned;
mod attachments;
mod bot_runs;
mod bot_steps;
mod connectors;
mod decisions;
mod definitions;
mod driver;
mod events;
mod forms;
mod history;
mod instances;
mod jobs;
mod people;
mod provenance;
mod suspension;
mod tasks;
mod variables;

use std::sync::Arc;

pub use attachments::{AttachedFile, attached_file};
pub use bot_runs::{BotRuns, Fate, RunEnding};
pub use decisions::{Decisions, Deployed};
pub use esteira_engine::{BotFailure, BotOutcome, BotRequest};
use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_store::work::Workers;
use esteira_store::{Audit, Storage};
pub use instances::{InstanceId, Start};
pub use people::{KnownPerson, People};

use crate::attachments::Attachments;
use crate::connectors::Connectors;
use crate::definitions::{Definitions, Models};
use crate::driver::Driver;
use crate::events::Events;
use crate::forms::Forms;
use crate::history::History;
use crate::instances::Instances;
use crate::jobs::Jobs;
use crate::provenance::Provenance;
use crate::tasks::Tasks;

pub struct Process {
    pub definitions: Definitions,
    pub decisions: Arc<Decisions>,
    pub instances: Instances,
    pub jobs: Jobs,
    events: Events,
    suspension: suspension::Suspension,
    connectors: Connectors,
    tasks: Tasks,
    forms: Forms,
    attachments: Attachments,
    provenance: Provenance,
    history: History,
}

type Group = State<Arc<Process>>;

impl Process {
    pub fn new(storage: &Storage, runs: Arc<dyn BotRuns>, people: Arc<dyn People>) -> Self {
        let decisions = Arc::new(Decisions::new(storage.clone()));
        let driver = Arc::new(Driver { models: Models::default(), decisions: decisions.clone(), runs });
        Self {
            decisions,
            definitions: Definitions::new(storage.clone(), driver.clone()),
            events: Events::new(storage.clone(), driver.clone()),
            suspension: suspension::Suspension(storage.clone()),
            connectors: Connectors::new(storage.clone()),
            instances: Instances::new(storage.clone(), driver.clone()),
            jobs: Jobs::new(storage.clone(), driver.clone()),
            tasks: Tasks::new(storage.clone(), driver.clone(), people.clone()),
            forms: Forms::new(storage.clone()),
            attachments: Attachments::new(storage.clone()),
            provenance: Provenance::new(storage.clone(), people),
            history: History::new(storage.clone(), driver),
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("definitions", definitions::routes())
            .merge(tagged("decisions", decisions::routes()))
            .merge(tagged("instances", instances::routes()))
            .merge(tagged("waits and failed jobs", jobs::routes()))
            .merge(tagged("messages and signals", events::routes()))
            .merge(tagged("suspension", suspension::routes()))
            .merge(tagged("connectors", connectors::routes()))
            .merge(tagged("tasks", tasks::routes()))
            .merge(tagged("forms", forms::routes()))
            .merge(tagged("attachments", attachments::routes()))
            .merge(tagged("history", history::routes().merge(provenance::routes())))
    }

    pub fn work(self: &Arc<Self>, workers: Workers) -> Workers {
        workers
            .on(attachments::drop_unfinished)
            .on_with(self, async |process, job| process.jobs.do_due(job).await)
            .on_with(self, async |process, job| process.events.send_signals(job).await)
            .on_with(self, async |process, job| process.events.start_by_timer(job).await)
            .on_with(self, async |process, job| process.jobs.settle_runs(job).await)
    }

    pub fn records(audit: Audit) -> Audit {
        decisions::audit(audit)
            .knowing::<definitions::Definition>()
            .knowing::<definitions::Version>()
            .knowing::<definitions::Source>()
            .knowing::<instances::Instance>()
            .knowing::<instances::EndedCalls>()
            .knowing::<instances::Receipt>()
            .knowing::<tasks::CompletedTask>()
            .knowing::<tasks::Comment>()
            .knowing::<forms::Form>()
            .knowing::<forms::FormVersion>()
            .knowing::<attachments::Attachment>()
            .knowing::<events::Broadcast>()
            .knowing::<connectors::Mapping>()
    }
}
