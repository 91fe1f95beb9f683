use esteira_core::valid;
use esteira_http::KB;
use esteira_store::Sequence;
use garde::Validate;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::agents::rules;

/// Each id as it first arrived.
pub const ITEMS: Sequence<Item> = Sequence::new("run-items");
/// Later versions of ids, to which their buckets point.
pub const REVISIONS: Sequence<Item> = Sequence::new("run-item-revisions");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemStatus {
    Succeeded = 0,
    Failed = 1,
    Occurrence = 2,
}

#[derive(Clone, Serialize, Deserialize, Validate, ToSchema)]
pub struct Item {
    /// The SDK cuts an id at 255 characters and then adds a mark.
    #[garde(length(chars, min = 1, max = 300))]
    pub id: String,
    /// The order in which the agent made it.
    #[garde(skip)]
    pub seq: u64,
    #[garde(skip)]
    pub status: ItemStatus,
    #[garde(length(chars, max = 2_100))]
    pub message: Option<String>,
    /// Up to 16 KB, counted in characters.
    #[garde(inner(custom(small_payload)))]
    #[schema(value_type = Option<Object>)]
    pub payload: Option<Map<String, Value>>,
    /// By the agent's clock, and as it wrote it.
    #[garde(inner(custom(rules::time)))]
    #[schema(format = DateTime)]
    pub ts: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(rules::attachment_ids)))]
    pub attachments: Option<Vec<String>>,
}

/// What a run keeps about its items.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ItemCounts {
    pub total: u32,
    /// Indexed by `ItemStatus`.
    pub by_status: [u32; 3],
    pub revisions: u32,
    pub refused_batches: u32,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ItemTotals {
    items_total: u32,
    items_succeeded: u32,
    items_failed: u32,
    items_occurrence: u32,
    /// Batches that were too large, invalid or past the run's limit. The SDK drops those, so their items are missing.
    refused_item_batches: u32,
}

impl ItemCounts {
    pub fn totals(&self) -> ItemTotals {
        let [items_succeeded, items_failed, items_occurrence] = self.by_status;
        let refused_item_batches = self.refused_batches;
        ItemTotals { items_total: self.total, items_succeeded, items_failed, items_occurrence, refused_item_batches }
    }
}

fn small_payload(payload: &Map<String, Value>, _: &()) -> garde::Result {
    valid::ensure(rules::json_of(payload).chars().count() <= 16 * KB, "o tamanho máximo é 16 KB")
}
