//! The bodies that agents send and receive. Fields that we do not name, such as the old `result`, are dropped.

use esteira_core::valid;
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::runs::{LogLine, Origin, Progress, Run, RunError, RunId, RunStatus};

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
    pub instance_id: Option<String>,
    #[garde(length(chars, max = 255))]
    pub version: Option<String>,
}

impl AgentInstance {
    /// Major and minor.
    pub fn release(&self) -> Option<(u32, u32)> {
        let mut numbers = self.version.as_ref()?.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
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
    /// `hobots` when a person queued it, `process` for a step, `agent` for an agent's own.
    source: &'static str,
    created_at: Timestamp,
}

impl Assignment {
    pub fn new(Run { id, task, origin, created, .. }: Run, params: Map<String, Value>) -> Self {
        let source = match origin {
            Origin::Person(_) => "hobots",
            Origin::Step(_) => "process",
            Origin::Agent => "agent",
        };
        Self { id, task, params, form: (), source, created_at: created }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportedStatus {
    Running,
    Succeeded,
    Failed,
}

impl From<ReportedStatus> for RunStatus {
    fn from(status: ReportedStatus) -> Self {
        match status {
            ReportedStatus::Running => Self::Running,
            ReportedStatus::Succeeded => Self::Succeeded,
            ReportedStatus::Failed => Self::Failed,
        }
    }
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
