use esteira_core::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::records::{Totals, Transaction, TransactionId};
use super::steps::TransactionStepView;
use crate::samples::{self, Shown};

/// A percentile is exact below 128 ms, and within 1% above. With a count of 0, the rate and the times are null.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Performance {
    count: u64,
    failures: u64,
    /// From 0 to 1.
    failure_rate: Option<f64>,
    p50_ms: Option<u32>,
    p95_ms: Option<u32>,
    max_ms: Option<u32>,
}

impl From<&Totals> for Performance {
    fn from(Totals { durations, failures }: &Totals) -> Self {
        let count = durations.count();
        Self {
            count,
            failures: *failures,
            failure_rate: (count > 0).then(|| *failures as f64 / count as f64),
            p50_ms: durations.percentile(50),
            p95_ms: durations.percentile(95),
            max_ms: durations.longest(),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransactionView {
    id: TransactionId,
    bot: String,
    name: String,
    first_seen: Timestamp,
    last_seen: Timestamp,
    #[serde(flatten)]
    since_first_seen: Performance,
}

impl From<Transaction> for TransactionView {
    fn from(Transaction { named, first_seen, last_seen, totals, .. }: Transaction) -> Self {
        let since_first_seen = (&totals).into();
        Self { id: named.id.into(), bot: named.bot, name: named.name, first_seen, last_seen, since_first_seen }
    }
}

#[derive(Serialize, ToSchema)]
pub struct TransactionSeriesView {
    /// Over all of these hours.
    pub total: Performance,
    /// Oldest first.
    pub hours: Vec<TransactionHourView>,
}

#[derive(Serialize, ToSchema)]
pub struct TransactionHourView {
    /// Its start.
    pub hour: Timestamp,
    #[serde(flatten)]
    pub performance: Performance,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransactionSampleView {
    pub event_id: String,
    pub status: String,
    pub failed: bool,
    pub started_at: Timestamp,
    pub duration_ms: u32,
    pub op: Option<String>,
    pub run_id: Option<String>,
    pub tags: Option<Map<String, Value>>,
    pub release: Option<String>,
    pub environment: Option<String>,
    /// The tree, depth first.
    pub steps: Vec<TransactionStepView>,
    /// Parts were left out, for its size.
    pub truncated: bool,
}

impl TransactionSampleView {
    pub fn show(self) -> Result<Shown> {
        let cuts: [fn(&mut Self); 4] = [
            |sample| {
                sample.truncated = true;
                sample.steps.iter_mut().for_each(|step| step.data = None);
            },
            |sample| sample.tags = None,
            |sample| sample.steps.iter_mut().for_each(|step| step.description = None),
            |sample| sample.steps.truncate(40),
        ];
        samples::show(self, &cuts)
    }
}
