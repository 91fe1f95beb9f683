//! Runs that a step gave up. A model that comes round to the same element must not have their work done twice.

use std::collections::BTreeMap;
use std::sync::Arc;

use esteira_core::{Error, Result, Uuid, secret};
use esteira_engine::{BotRequest, TokenId};
use esteira_store::Db;
use serde::{Deserialize, Serialize};

use crate::Fate;
use crate::driver::Driver;
use crate::instances::Instance;

/// With more than this, those that did no work are looked for and forgotten.
const KEPT_UNSEEN: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Abandoned {
    pub element: Arc<str>,
    pub run: Uuid,
    /// The digest of what it was asked to do.
    pub request: String,
    /// It did its work, no step asked for the same, and those that were waiting have been stopped.
    pub is_reported: bool,
}

pub fn digest(request: &BotRequest) -> String {
    secret::digest(serde_json::to_vec(request).unwrap_or_default()).chars().take(16).collect()
}

impl Driver {
    /// Of `waits`, which have no run yet, those that may have one now. One whose work may be done becomes a failed job,
    /// and one whose element has an agent still at an old run has to wait.
    pub(crate) async fn screen(&self, db: &Db, instance: &mut Instance, waits: Vec<TokenId>) -> Result<Vec<TokenId>> {
        if instance.abandoned.is_empty() || waits.is_empty() && instance.abandoned.len() <= KEPT_UNSEEN {
            return Ok(waits);
        }
        let runs: Vec<_> = instance.abandoned.iter().map(|it| it.run).collect();
        let judged = std::mem::take(&mut instance.abandoned).into_iter().zip(self.runs.fates(db, &runs).await?);
        let (open, done): (Vec<_>, Vec<_>) =
            judged.filter(|(_, fate)| *fate != Fate::Undone).partition(|(_, fate)| *fate == Fate::Open);
        let mut by_element = BTreeMap::<_, Vec<_>>::new();
        for wait in waits.into_iter().filter_map(|wait| instance.state.wait(wait)) {
            by_element.entry(wait.activity_id.clone()).or_default().push(wait.id);
        }
        for (abandoned, _) in open {
            by_element.remove(&abandoned.element);
            instance.abandoned.push(abandoned);
        }
        let mut unmatched = Vec::new();
        for (abandoned, _) in done {
            let waits = by_element.get_mut(&abandoned.element);
            let asks_the_same = |wait: &TokenId| instance.requests.get(wait) == Some(&abandoned.request);
            match waits.and_then(|waits| Some(waits.remove(waits.iter().position(asks_the_same)?))) {
                Some(wait) => stop(db, instance, wait, abandoned.run),
                None => unmatched.push(abandoned),
            }
        }
        // The same work may be asked for with other parameters, so only a person can tell.
        for mut abandoned in unmatched {
            if !abandoned.is_reported
                && let Some(waits) = by_element.get_mut(&abandoned.element)
            {
                abandoned.is_reported = true;
                waits.drain(..).for_each(|wait| stop(db, instance, wait, abandoned.run));
            }
            instance.abandoned.push(abandoned);
        }
        Ok(by_element.into_values().flatten().collect())
    }
}

fn stop(db: &Db, instance: &mut Instance, wait: TokenId, run: Uuid) {
    let message =
        format!("A execução {run} desta etapa teve sucesso, mas foi interrompida. Repeti-la pode dobrar o trabalho.");
    instance.fail_job(wait, &Error::invalid("succeeded_late", message), db.now(), None);
}
