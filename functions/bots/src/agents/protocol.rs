//! The bodies that agents send and receive. Fields that we do not name, such as the old `result`, are dropped.

use std::time::Duration;

use esteira_core::valid;
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::fleet::Sighting;
use crate::runs::{LogLine, Progress, Run, RunError, RunId};

/// Which of the two sets of routes a request came through.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Tasks,
    Runs,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct Poll {
    /// Who is asking, as the contract and SDK 1 name it.
    #[garde(dive)]
    pub agent: Option<AgentInstance>,
    /// Who is asking, as later SDKs name it.
    #[garde(dive)]
    pub instance: Option<AgentInstance>,
    /// How many runs to claim; 1 by default.
    #[garde(range(min = 1, max = 5))]
    pub max: Option<usize>,
    /// Claim only runs of these tasks. Without it, any of the bot's runs.
    #[garde(length(max = 200), inner(inner(custom(valid::name))))]
    pub tasks: Option<Vec<String>>,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct AgentInstance {
    #[garde(length(chars, max = 255))]
    instance_id: Option<String>,
    #[garde(length(chars, max = 255))]
    name: Option<String>,
    #[garde(length(chars, max = 255))]
    version: Option<String>,
    #[garde(length(chars, max = 255))]
    host: Option<String>,
    /// The tasks that it can do.
    #[garde(length(max = 200), inner(inner(custom(valid::name))))]
    tasks: Option<Vec<String>>,
    #[garde(skip)]
    poll_interval_ms: Option<f64>,
    /// A snapshot with `cpu_percent`, `mem_percent` and `disk_percent`, any of which may be null.
    #[garde(skip)]
    #[schema(value_type = Option<Object>)]
    machine: Option<Value>,
}

impl AgentInstance {
    pub fn id(&self) -> Option<&str> {
        self.instance_id.as_deref().filter(|id| !id.is_empty())
    }

    /// Major and minor.
    pub fn release(&self) -> Option<(u32, u32)> {
        let mut numbers = self.version.as_ref()?.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    }

    /// SDK 1 sends the contract's `agent`, in a way of its own: one of its versions, a host and tasks, and no name.
    pub fn is_sdk_1(&self) -> bool {
        let shaped = self.name.is_none() && self.host.is_some() && self.tasks.is_some();
        shaped && matches!(self.version.as_deref(), Some("1.0.0" | "1.1.0" | "1.2.0"))
    }

    pub fn sighting(&self, at: Timestamp) -> Option<Sighting<'_>> {
        Some(Sighting {
            instance_id: self.id()?,
            at,
            name: self.name.as_deref(),
            version: self.version.as_deref(),
            host: self.host.as_deref(),
            tasks: self.tasks.as_deref(),
            interval: self.poll_interval_ms.and_then(|ms| Duration::try_from_secs_f64(ms / 1_000.0).ok()),
            machine: self.machine.as_ref(),
        })
    }
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct OwnRun {
    #[garde(inner(custom(valid::name)))]
    pub task: Option<String>,
    #[garde(dive)]
    pub instance: Option<AgentInstance>,
}

#[derive(Serialize, ToSchema)]
pub struct Polled {
    pub runs: Vec<Assignment>,
}

#[derive(Serialize, ToSchema)]
pub struct Assignment {
    id: RunId,
    task: Option<String>,
    #[schema(value_type = Object)]
    params: Map<String, Value>,
    /// Runs have no parameter form.
    #[schema(value_type = Option<Object>)]
    form: (),
    /// `hobots` when a person queued it; else `process`, `schedule` or `agent`.
    source: &'static str,
    created_at: Timestamp,
}

impl Assignment {
    pub fn new(Run { id, request, origin, created, .. }: Run, params: Map<String, Value>) -> Self {
        Self { id, task: request.task, params, form: (), source: origin.source(), created_at: created }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportedStatus {
    Running,
    Succeeded,
    Failed,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct Report {
    #[garde(skip)]
    pub status: ReportedStatus,
    /// Only with `failed`.
    #[garde(dive, custom(|error: &Option<RunError>, _| valid::ensure(
        error.is_none() || self.status == ReportedStatus::Failed,
        "só é aceito com o status failed",
    )))]
    pub error: Option<RunError>,
    /// Added to the run's log.
    #[garde(length(max = 100), dive)]
    pub logs: Option<Vec<LogLine>>,
    #[garde(skip)]
    pub progress: Option<Progress>,
}

#[derive(Serialize, ToSchema)]
pub struct Done {
    pub ok: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    pub ok: bool,
    pub service: &'static str,
}
