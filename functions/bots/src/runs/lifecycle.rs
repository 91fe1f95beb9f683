//! The two changes that people, agents, processes and deadlines all make: queueing a run and ending one.

use esteira_core::{KeyPart, Result, Uuid, Valid, valid};
use esteira_http::MB;
use esteira_store::Tx;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use garde::Validate;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Origin, Run, RunError, RunId, RunParams, RunStatus};
use crate::agents::rules;
use crate::registry::require_bot;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRun {
    /// Agents that poll for certain tasks get only runs of those.
    #[garde(inner(custom(valid::name)))]
    pub task: Option<String>,
    /// Up to 1 MB.
    #[garde(inner(custom(fits_a_poll)))]
    #[schema(value_type = Option<Object>)]
    pub params: Option<Map<String, Value>>,
    /// Higher goes first; 0 by default.
    #[garde(skip)]
    pub priority: Option<i32>,
}

/// A run that a process step waits for has ended. The process group handles this.
#[derive(Serialize, Deserialize)]
pub struct StepRunEnded {
    pub instance: Uuid,
    pub run: RunId,
}

impl Work for StepRunEnded {
    const KIND: &'static str = "step-run-ended";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.run
    }
}

pub async fn enqueue(tx: &mut Tx<'_>, bot: &str, new: &Valid<NewRun>, origin: Origin) -> Result<Run> {
    let db = tx.db();
    require_bot(db, bot).await?;
    let run = Run::new(db.clock().new_id(), bot, origin, db.now());
    if let Some(params) = new.params.as_ref().filter(|params| !params.is_empty()) {
        tx.insert(RunParams { run: run.id, params: params.clone() });
    }
    Ok(tx.insert(Run { task: new.task.clone(), priority: new.priority.unwrap_or(0), ..run }))
}

/// Give the run its final status, and tell the step that waits for it. The caller saves the run.
pub fn end(tx: &mut Tx<'_>, run: &mut Run, status: RunStatus, error: Option<RunError>) {
    let now = tx.db().now();
    (run.status, run.error, run.ended) = (status, error, Some(now));
    if let Origin::Step(instance) = run.origin {
        tx.schedule(now, &StepRunEnded { instance, run: run.id });
    }
}

/// Five runs must fit one answer.
fn fits_a_poll(params: &Map<String, Value>, _: &()) -> garde::Result {
    valid::ensure(rules::json_of(params).len() <= MB, "o tamanho máximo é 1 MB")
}
