use std::collections::BTreeMap;

use esteira_core::{Result, UserId};
use esteira_engine::{Decided, HistoryEvent, TokenId};
use esteira_store::{Db, Sequence, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::instances::{Instance, Part};
use crate::provenance::Setting;

const HISTORY: Sequence<Entry> = Sequence::new("history");

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    pub events: Vec<HistoryEvent>,
    /// Those of each called instance.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub called: BTreeMap<TokenId, Vec<HistoryEvent>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decided: Vec<Decided>,
    /// The task that this step completed, and who did it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed: Option<(TokenId, UserId)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<Setting>,
}

pub fn append(tx: &mut Tx<'_>, instance: &mut Instance, entries: &[Entry]) {
    HISTORY.append(tx, instance.id, &mut instance.history_length, entries);
}

/// The entries of its call tree from the time in which one instance ran.
pub async fn of_part(db: &Db, part: &Part) -> Result<Vec<Entry>> {
    HISTORY.slice(db, part.row.0.0, part.history.start, part.history.len() as u32).await
}
