//! What a process step does with runs. Changes join the step's own commit, so neither happens without the other.

use esteira_core::{Error, ErrorKind, Result, Uuid, Valid};
use esteira_store::{Db, Tx};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{NewRun, Origin, Run, RunId, RunStatus, lifecycle, require_run};
use crate::items::{self, Item, ItemTotals};

const ITEMS_IN_RESULT: u32 = 100;
/// The id of the item whose payload a run gives back to its step.
const OUTPUT_ITEM: &str = "variables";

/// How a run ended.
pub struct Ending {
    /// The value of the step's result variable.
    pub result: Value,
    pub output: Map<String, Value>,
    /// Why it did not succeed: the exception's type, and a message.
    pub failure: Option<(Option<String>, String)>,
    pub is_repeatable: bool,
}

#[derive(Serialize)]
struct StepResult {
    id: RunId,
    status: RunStatus,
    #[serde(flatten)]
    totals: ItemTotals,
    items: Vec<Item>,
}

pub async fn queue(tx: &mut Tx<'_>, instance: Uuid, bot: &str, new: NewRun) -> Result<RunId> {
    match lifecycle::enqueue(tx, bot, Valid::new(new)?.into_inner(), Origin::Step(instance)).await {
        // It is the model that names an unknown bot, not the request's path.
        Err(error) if error.kind == ErrorKind::NotFound => Err(Error { kind: ErrorKind::Invalid, ..error }),
        queued => Ok(queued?.run.id),
    }
}

/// Queue a new run like one that has failed.
pub async fn queue_again(tx: &mut Tx<'_>, id: RunId) -> Result<RunId> {
    let mut old = require_run(tx.db(), id).await?;
    if old.status == RunStatus::Succeeded {
        return Err(Error::conflict("run_succeeded", "A execução teve sucesso, então repeti-la dobraria o trabalho."));
    }
    let origin = old.origin;
    let next = lifecycle::enqueue_again(tx, &mut old, origin).await?;
    tx.save(&old);
    Ok(next.id)
}

/// Cancel the run of a step that waits no longer, unless it has ended. Answers as `are_done`.
pub async fn cancel(tx: &mut Tx<'_>, id: RunId) -> Result<Option<bool>> {
    let mut run = require_run(tx.db(), id).await?;
    if !run.status.has_ended() {
        lifecycle::end(tx, &mut run, RunStatus::Canceled, None).await?;
        tx.save(&run);
    }
    Ok(did_its_work(&run))
}

/// Whether each run has done its work, if only after it was given up. None while an agent may yet do it.
pub async fn are_done(db: &Db, ids: &[RunId]) -> Result<Vec<Option<bool>>> {
    Ok(db
        .get_many::<Run>(ids)
        .await?
        .iter()
        .map(|run| run.as_ref().map_or(Some(false), |run| did_its_work(run)))
        .collect())
}

fn did_its_work(run: &Run) -> Option<bool> {
    let is_done = run.status == RunStatus::Succeeded || run.claim.as_ref().is_some_and(|claim| claim.succeeded_late);
    (is_done || run.status.has_ended() && !run.has_agent_at_work()).then_some(is_done)
}

/// Those of `ids` that have ended.
pub async fn ended(db: &Db, ids: &[RunId]) -> Result<Vec<RunId>> {
    Ok(db.existing::<Run>(ids).await?.into_iter().filter(|run| run.status.has_ended()).map(|run| run.id).collect())
}

/// None while the run goes on.
pub async fn ending(db: &Db, id: RunId) -> Result<Option<Ending>> {
    let run = require_run(db, id).await?;
    let failure = match (run.status, &run.error) {
        (RunStatus::Pending | RunStatus::Claimed | RunStatus::Running, _) => return Ok(None),
        (RunStatus::Succeeded, _) => None,
        (RunStatus::Canceled, _) => Some((None, "A execução foi cancelada.".to_owned())),
        (RunStatus::Failed, Some(error)) => Some((error.kind.clone(), error.message.clone())),
        (RunStatus::Failed, None) => Some((None, "A execução falhou.".to_owned())),
    };
    let items = items::slice(db, &run, 0, ITEMS_IN_RESULT).await?;
    let output = items.iter().rfind(|item| item.id == OUTPUT_ITEM).and_then(|item| item.payload.clone());
    let is_repeatable = run.status == RunStatus::Failed && !lifecycle::is_in_doubt(run.error.as_ref());
    let result = StepResult { id, status: run.status, totals: run.items.totals(), items };
    Ok(Some(Ending {
        result: serde_json::to_value(result).map_err(Error::internal)?,
        output: output.unwrap_or_default(),
        failure,
        is_repeatable,
    }))
}
