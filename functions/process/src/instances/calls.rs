//! Called instances. While one runs it is part of its root's record, and when it ends it moves to a record that
//! never changes, so that the root does not grow with the calls that it has made.

use std::ops::Range;

use esteira_core::{Result, UserId};
use esteira_engine::{Call, EndedCall, Status, TokenId, Variables};
use esteira_store::{Db, Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::InstanceRow;
use super::{Instance, InstanceId, InstanceRef};

/// Of a called instance that has ended: the one row that names its record.
const ENDED_IN: Index<u32> = Index::uncounted("ended-call");

/// Those that one commit ended.
#[derive(Serialize, Deserialize)]
pub struct EndedCalls {
    root: InstanceId,
    /// The length of the tree's history after that commit.
    position: u32,
    at: Timestamp,
    readers: Vec<UserId>,
    calls: Vec<EndedCall>,
}

impl EndedCalls {
    pub fn new(root: &Instance, calls: Vec<EndedCall>, at: Timestamp) -> Self {
        Self { root: root.id, position: root.history_length, at, readers: root.readers().collect(), calls }
    }
}

impl Record for EndedCalls {
    const KIND: &'static str = "ended-calls";
    type Id = (InstanceId, u32);

    fn id(&self) -> Self::Id {
        (self.root, self.position)
    }

    fn derive(&self, rows: &mut Derived) {
        for ended in &self.calls {
            let id = InstanceRef(self.root, ended.id);
            row_of(id, &ended.call, ended.status, Some(self.at)).derive(self.readers.iter().copied(), rows);
            rows.list([ENDED_IN.of(id)], 0_u32, &self.position);
        }
    }
}

pub fn row_of(id: InstanceRef, call: &Call, status: Status, ended: Option<Timestamp>) -> InstanceRow {
    let definition = (call.key.to_string(), call.version);
    InstanceRow(id, call.kind.into(), definition, call.business_key.clone(), status, (call.started, ended))
}

/// One instance of a call tree, running or ended.
pub struct Part {
    pub row: InstanceRow,
    pub caller: Option<InstanceRef>,
    pub variables: Variables,
    /// Its part of the tree's history.
    pub history: Range<u32>,
}

impl Instance {
    /// The row of the root, or of a called instance that is running.
    pub fn row_of(&self, instance: TokenId) -> InstanceRow {
        let called = self.state.call(instance);
        called.map_or_else(|| self.row(), |call| row_of(InstanceRef(self.id, instance), call, self.status(), None))
    }

    pub fn running_part(&self, instance: TokenId) -> Part {
        let call = self.state.call(instance);
        Part {
            row: self.row_of(instance),
            caller: call.map(|call| InstanceRef(self.id, call.caller)),
            variables: self.state.variables_of(instance).clone(),
            history: call.map_or(0, |call| call.position)..self.history_length,
        }
    }

    pub async fn part(&self, db: &Db, instance: TokenId) -> Result<Option<Part>> {
        if instance == TokenId::ROOT || self.state.call(instance).is_some() {
            return Ok(Some(self.running_part(instance)));
        }
        let id = InstanceRef(self.id, instance);
        let Some(position) = db.all_rows(ENDED_IN.of(id)).await?.pop() else { return Ok(None) };
        let Some(record) = db.get::<EndedCalls>(&(self.id, position)).await? else { return Ok(None) };
        let EndedCalls { at, calls, .. } = record.into_inner();
        Ok(calls.into_iter().find(|ended| ended.id == instance).map(|EndedCall { call, status, variables, .. }| Part {
            row: row_of(id, &call, status, Some(at)),
            caller: Some(InstanceRef(self.id, call.caller)),
            variables,
            history: call.position..position,
        }))
    }
}
