use esteira_core::valid;
use esteira_http::MB;
use garde::Validate;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::agents::rules;

const MONTH_SECONDS: u32 = 30 * 24 * 60 * 60;

/// What a run is to do, and on what terms. An unknown field is refused, since a misspelt term could double the work.
#[derive(Clone, Default, Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRun {
    /// Agents that poll for certain tasks get only runs of those.
    #[garde(inner(custom(valid::name)))]
    pub task: Option<String>,
    /// Up to 1 MB.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(fits_a_poll)))]
    #[schema(value_type = Option<Object>)]
    pub params: Option<Map<String, Value>>,
    /// Higher goes first; 0 by default.
    #[garde(skip)]
    pub priority: Option<i32>,
    /// Of a bot's runs with the same key, one at a time is offered or running.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(valid::name)))]
    pub concurrency_key: Option<String>,
    /// For 30 days, queueing with the same key again answers the first run, whatever became of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(valid::name)))]
    pub deduplication_key: Option<String>,
    /// Offer it only to the agent with this `instance_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(valid::name)))]
    pub instance_id: Option<String>,
    /// It fails if no agent has claimed it within this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(range(min = 1, max = MONTH_SECONDS))]
    pub expires_in_seconds: Option<u32>,
    /// How many new runs may follow when the agent reports a failure. A run whose work may be done is not retried.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(range(max = 20))]
    pub max_retries: Option<u32>,
    /// The pause before each retry; 60 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(range(max = MONTH_SECONDS))]
    pub retry_delay_seconds: Option<u32>,
}

/// Five runs must fit one answer.
fn fits_a_poll(params: &Map<String, Value>, _: &()) -> garde::Result {
    valid::ensure(rules::json_of(params).len() <= MB, "o tamanho máximo é 1 MB")
}
