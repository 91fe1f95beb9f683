use esteira_core::{Error, Result};
use garde::Validate;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::event::{Breadcrumb, EventException, EventLevel};
use super::views::IssueEventView;
use super::{Occurrence, grouping};
use crate::signal::{Arrival, Signal};
use crate::text::{Clipped, Label, Prose};

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct EventPayload {
    #[garde(length(chars, min = 1, max = 64))]
    event_id: String,
    timestamp: Timestamp,
    /// Required, unless `level` is sent.
    #[serde(rename = "type")]
    kind: Option<EventLevel>,
    /// What SDK 1 calls `type`.
    level: Option<EventLevel>,
    #[schema(value_type = Option<String>)]
    pub(super) message: Option<Prose>,
    pub(super) exception: Option<EventException>,
    /// Decides the issue, in place of the stack and the message.
    #[garde(length(max = 10))]
    pub(super) fingerprint: Option<Vec<String>>,
    #[garde(length(max = 100))]
    breadcrumbs: Option<Vec<Breadcrumb>>,
    tags: Option<Map<String, Value>>,
    user: Option<Map<String, Value>>,
    contexts: Option<Map<String, Value>>,
    extra: Option<Map<String, Value>>,
    #[schema(value_type = Option<String>)]
    release: Option<Label>,
    #[schema(value_type = Option<String>)]
    environment: Option<Clipped<64>>,
}

impl EventPayload {
    /// None for an event that opens no issue.
    pub fn into_signal(self, arrival: &Arrival<'_>) -> Result<Option<Signal<Occurrence>>> {
        let level = self.kind.or(self.level).ok_or_else(|| Error::invalid_field("type", "é obrigatório"))?;
        let Some(level_name) = level.issue_name() else { return Ok(None) };
        let group = grouping::group(&self, level_name);
        let (title, culprit) = (grouping::title(&self), grouping::culprit(&self));
        let (release, environment) = (self.release.map(|text| text.0), self.environment.map(|text| text.0));
        let view = IssueEventView {
            event_id: self.event_id.clone(),
            timestamp: self.timestamp,
            received_at: arrival.received,
            level,
            message: self.message.map(|text| text.0),
            exception: self.exception,
            fingerprint: self.fingerprint,
            breadcrumbs: self.breadcrumbs.unwrap_or_default(),
            tags: self.tags,
            user: self.user,
            contexts: self.contexts,
            extra: self.extra,
            release: release.clone(),
            environment: environment.clone(),
            truncated: false,
        };
        let occurrence = Occurrence { level, title, culprit, release, environment, shown: view.show()? };
        Ok(Some(arrival.signal(&group, self.event_id, self.timestamp, occurrence)))
    }
}
