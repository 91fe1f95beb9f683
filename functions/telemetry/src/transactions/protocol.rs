use esteira_core::Result;
use garde::Validate;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::Measurement;
use super::steps::{self, TransactionStep};
use super::views::TransactionSampleView;
use crate::signal::{Arrival, Signal};
use crate::text::{Clipped, Label};

/// A status is free text, and any but these is a failure.
const NOT_FAILURES: [&str; 6] = ["ok", "success", "succeeded", "warning", "cancelled", "canceled"];

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct TransactionPayload {
    #[garde(length(chars, min = 1, max = 64))]
    event_id: String,
    #[garde(length(chars, min = 1, max = 500))]
    name: String,
    #[garde(length(chars, min = 1, max = 64))]
    status: String,
    start_timestamp: Timestamp,
    /// Its end.
    timestamp: Timestamp,
    #[garde(length(max = 200))]
    steps: Option<Vec<TransactionStep>>,
    /// Another name for `steps`.
    #[garde(length(max = 200))]
    spans: Option<Vec<TransactionStep>>,
    #[schema(value_type = Option<String>)]
    op: Option<Label>,
    #[schema(value_type = Option<String>)]
    run_id: Option<Label>,
    tags: Option<Map<String, Value>>,
    #[schema(value_type = Option<String>)]
    release: Option<Label>,
    #[schema(value_type = Option<String>)]
    environment: Option<Clipped<64>>,
}

impl TransactionPayload {
    pub fn into_signal(self, arrival: &Arrival<'_>) -> Result<Signal<Measurement>> {
        let duration_ms = steps::milliseconds(self.start_timestamp, self.timestamp);
        let failed = !NOT_FAILURES.iter().any(|status| status.eq_ignore_ascii_case(&self.status));
        let steps = self.steps.filter(|steps| !steps.is_empty()).or(self.spans).unwrap_or_default();
        let view = TransactionSampleView {
            event_id: self.event_id.clone(),
            status: self.status,
            failed,
            started_at: self.start_timestamp,
            duration_ms,
            op: self.op.map(|text| text.0),
            run_id: self.run_id.map(|text| text.0),
            tags: self.tags,
            release: self.release.map(|text| text.0),
            environment: self.environment.map(|text| text.0),
            steps: steps::tree(steps, self.start_timestamp),
            truncated: false,
        };
        let measurement = Measurement { name: self.name.clone(), duration_ms, failed, shown: view.show()? };
        Ok(arrival.signal(&["transaction", &self.name], self.event_id, self.timestamp, measurement))
    }
}
