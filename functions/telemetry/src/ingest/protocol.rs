use esteira_core::{Error, FieldError};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::heartbeats::HeartbeatPayload;
use crate::issues::EventPayload;
use crate::monitors::CheckInPayload;
use crate::transactions::TransactionPayload;

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct Envelope {
    #[garde(dive)]
    sdk: Sdk,
    #[expect(dead_code, reason = "the contract requires it, but each item has its own time")]
    sent_at: Timestamp,
    /// Left unread here, so that a bad item does not refuse its neighbours.
    #[garde(length(min = 1, max = 50))]
    #[schema(value_type = Vec<EnvelopeItem>, min_items = 1, max_items = 50)]
    pub items: Vec<Box<RawValue>>,
}

#[derive(Deserialize, Validate, ToSchema)]
struct Sdk {
    #[garde(length(min = 1))]
    name: String,
    #[garde(length(min = 1))]
    version: String,
}

#[derive(Deserialize, ToSchema)]
pub struct EnvelopeItem<'a> {
    #[serde(rename = "type")]
    pub kind: ItemType,
    #[serde(borrow)]
    #[schema(value_type = ItemPayload)]
    pub payload: &'a RawValue,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemType {
    Event,
    Transaction,
    Heartbeat,
    CheckIn,
}

/// The one that the item's type names.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the payloads in the OpenAPI document")]
enum ItemPayload {
    Event(Box<EventPayload>),
    Transaction(TransactionPayload),
    Heartbeat(HeartbeatPayload),
    CheckIn(CheckInPayload),
}

#[derive(Serialize, ToSchema)]
pub struct IngestReceipt {
    pub accepted: usize,
    pub rejected: Vec<RejectedItem>,
}

#[derive(Serialize, ToSchema)]
pub struct RejectedItem {
    /// Its place in `items`, from 0.
    index: usize,
    /// In Brazilian Portuguese.
    error: String,
    /// Stable, for programs.
    code: &'static str,
    details: Vec<FieldError>,
}

impl RejectedItem {
    pub fn new(index: usize, error: Error) -> Self {
        Self { index, error: error.message.into(), code: error.code, details: error.fields }
    }
}
