//! A transaction's steps, from the parents that an agent names to a tree that is safe to walk.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::text::{Clipped, Label};

#[derive(Deserialize, ToSchema)]
pub struct TransactionStep {
    #[serde(alias = "span_id")]
    #[schema(value_type = Option<String>)]
    step_id: Option<Clipped<64>>,
    #[serde(alias = "parent_span_id")]
    #[schema(value_type = Option<String>)]
    parent_step_id: Option<Clipped<64>>,
    start_timestamp: Timestamp,
    /// Its end.
    timestamp: Timestamp,
    #[schema(value_type = Option<String>)]
    op: Option<Label>,
    #[schema(value_type = Option<String>)]
    description: Option<Clipped<1_024>>,
    #[schema(value_type = Option<String>)]
    status: Option<Clipped<64>>,
    data: Option<Map<String, Value>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransactionStepView {
    id: Option<String>,
    /// 0 for a root. A step's parent is the nearest one before it that is less deep.
    depth: usize,
    op: Option<String>,
    pub description: Option<String>,
    status: Option<String>,
    /// From the start of the transaction.
    offset_ms: u32,
    duration_ms: u32,
    pub data: Option<Map<String, Value>>,
}

/// Never negative, and at most some 49 days.
pub fn milliseconds(from: Timestamp, to: Timestamp) -> u32 {
    u32::try_from(to.duration_since(from).as_millis().max(0)).unwrap_or(u32::MAX)
}

/// Every step once, each followed by its children in the order that they began.
/// One whose parent is unknown is a root, and a circle of parents is cut at the earliest step that hangs from it.
pub fn tree(mut steps: Vec<TransactionStep>, start: Timestamp) -> Vec<TransactionStepView> {
    steps.sort_by_key(|step| step.start_timestamp);
    let places: HashMap<_, _> =
        steps.iter().enumerate().rev().filter_map(|(at, step)| Some((&step.step_id.as_ref()?.0, at))).collect();
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); steps.len()]);
    for (at, step) in steps.iter().enumerate() {
        match step.parent_step_id.as_ref().and_then(|parent| places.get(&parent.0)) {
            Some(parent) => children[*parent].push(at),
            None => roots.push(at),
        }
    }
    let mut unvisited: Vec<_> = steps.into_iter().map(Some).collect();
    let mut stack: Vec<_> = roots.into_iter().chain(0..unvisited.len()).rev().map(|at| (at, 0)).collect();
    let mut tree = Vec::with_capacity(unvisited.len());
    while let Some((at, depth)) = stack.pop() {
        if let Some(step) = unvisited[at].take() {
            tree.push(step.into_view(depth, start));
            stack.extend(children[at].iter().rev().map(|child| (*child, depth + 1)));
        }
    }
    tree
}

impl TransactionStep {
    fn into_view(self, depth: usize, start: Timestamp) -> TransactionStepView {
        TransactionStepView {
            id: self.step_id.map(|text| text.0),
            depth,
            op: self.op.map(|text| text.0),
            description: self.description.map(|text| text.0),
            status: self.status.map(|text| text.0),
            offset_ms: milliseconds(start, self.start_timestamp),
            duration_ms: milliseconds(self.start_timestamp, self.timestamp),
            data: self.data,
        }
    }
}
