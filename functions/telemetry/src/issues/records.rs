use std::collections::{BTreeMap, BTreeSet};

use esteira_core::UserId;
use esteira_store::{Derived, Index, List, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::event::EventLevel;
use crate::pace::Pace;
use crate::samples::Ring;

/// Of a status, by when they were last seen.
const ISSUES: Index<IssueRow> = Index::counted("issues");

esteira_core::id!(IssueId);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IssueStatus {
    Open,
    Resolved,
    Ignored,
}

impl IssueStatus {
    pub const ALL: [Self; 3] = [Self::Open, Self::Resolved, Self::Ignored];

    pub fn list(self) -> List<IssueRow> {
        ISSUES.of(match self {
            Self::Open => "open",
            Self::Resolved => "resolved",
            Self::Ignored => "ignored",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Issue {
    pub row: IssueRow,
    pub status: IssueStatus,
    /// Set for as long as it is resolved.
    pub resolved: Option<Timestamp>,
    /// It is open because it came back.
    pub regressed: bool,
    pub occurrences: u64,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    pub first_release: Option<String>,
    pub last_release: Option<String>,
    /// Occurrences in each recent hour that had any.
    pub hours: BTreeMap<u32, u64>,
    pub samples: Ring,
    pub pace: Pace<60>,
}

/// What lists are filtered by.
#[derive(Serialize, Deserialize)]
pub struct IssueRow {
    pub id: IssueId,
    pub bot: String,
    pub title: String,
    pub culprit: Option<String>,
    /// Of its latest event.
    pub level: EventLevel,
    pub environments: BTreeSet<String>,
    pub assignee: Option<UserId>,
}

impl Record for Issue {
    const KIND: &'static str = "issue";
    type Id = IssueId;

    fn id(&self) -> IssueId {
        self.row.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([self.status.list()], (self.last_seen, self.row.id), &self.row);
    }
}

impl Issue {
    /// Setting the status that it has changes nothing, so a repeated request does not move the time of its resolution.
    pub fn set_status(&mut self, status: IssueStatus, now: Timestamp) {
        if status != self.status {
            (self.status, self.regressed) = (status, false);
            self.resolved = (status == IssueStatus::Resolved).then_some(now);
        }
    }
}
