use std::collections::BTreeSet;

use esteira_core::{Result, UserId};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::event::{Breadcrumb, EventException, EventLevel};
use super::records::{Issue, IssueId, IssueRow, IssueStatus};
use crate::samples::{self, Shown};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueView {
    id: IssueId,
    bot: String,
    title: String,
    /// The innermost place in the bot's own code.
    culprit: Option<String>,
    /// Of its latest event.
    level: EventLevel,
    status: IssueStatus,
    /// It is open because it came back after being resolved.
    regressed: bool,
    occurrences: u64,
    first_seen: Timestamp,
    last_seen: Timestamp,
    resolved_at: Option<Timestamp>,
    first_release: Option<String>,
    last_release: Option<String>,
    environments: BTreeSet<String>,
    assignee: Option<UserId>,
}

impl From<Issue> for IssueView {
    fn from(issue: Issue) -> Self {
        let IssueRow { id, bot, title, culprit, level, environments, assignee } = issue.row;
        Self {
            id,
            bot,
            title,
            culprit,
            level,
            status: issue.status,
            regressed: issue.regressed,
            occurrences: issue.occurrences,
            first_seen: issue.first_seen,
            last_seen: issue.last_seen,
            resolved_at: issue.resolved,
            first_release: issue.first_release,
            last_release: issue.last_release,
            environments,
            assignee,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct IssueHourView {
    /// Its start.
    pub hour: Timestamp,
    pub count: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueEventView {
    pub event_id: String,
    pub timestamp: Timestamp,
    pub received_at: Timestamp,
    pub level: EventLevel,
    pub message: Option<String>,
    pub exception: Option<EventException>,
    pub fingerprint: Option<Vec<String>>,
    pub breadcrumbs: Vec<Breadcrumb>,
    pub tags: Option<Map<String, Value>>,
    pub user: Option<Map<String, Value>>,
    pub contexts: Option<Map<String, Value>>,
    pub extra: Option<Map<String, Value>>,
    pub release: Option<String>,
    pub environment: Option<String>,
    /// Parts were left out, for its size.
    pub truncated: bool,
}

impl IssueEventView {
    /// A large event loses first what helps least in finding its cause.
    pub fn show(self) -> Result<Shown> {
        let cuts: [fn(&mut Self); 6] = [
            |event| (event.extra, event.truncated) = (None, true),
            |event| event.breadcrumbs.iter_mut().for_each(|crumb| crumb.data = None),
            |event| (event.contexts, event.fingerprint) = (None, None),
            |event| event.keep_frames(50),
            |event| (event.breadcrumbs, event.tags, event.user) = (Vec::new(), None, None),
            |event| event.keep_frames(2),
        ];
        samples::show(self, &cuts)
    }

    fn keep_frames(&mut self, innermost: usize) {
        if let Some(stack) = self.exception.as_mut().and_then(|exception| exception.stacktrace.as_mut()) {
            stack.frames.truncate(innermost);
        }
    }
}
