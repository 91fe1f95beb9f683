use esteira_core::UserId;
use esteira_engine::{OpenPlanItem, Status, Variables};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::records::InstanceRow;
use super::{Instance, InstanceRef, Part, TokenRef};
use crate::definitions::ModelKind;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct InstanceFilter {
    #[serde(rename = "type")]
    #[param(inline)]
    pub kind: Option<ModelKind>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
enum InstanceStatus {
    Running,
    Suspended,
    Completed,
    Cancelled,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstanceView {
    id: InstanceRef,
    #[serde(rename = "type")]
    kind: ModelKind,
    definition_key: String,
    version: u32,
    business_key: Option<String>,
    status: InstanceStatus,
    start_time: Timestamp,
    end_time: Option<Timestamp>,
}

impl From<InstanceRow> for InstanceView {
    fn from(InstanceRow(id, kind, (definition_key, version), business_key, status, times): InstanceRow) -> Self {
        let status = match status {
            Status::Running => InstanceStatus::Running,
            Status::Suspended => InstanceStatus::Suspended,
            Status::Completed => InstanceStatus::Completed,
            Status::Cancelled => InstanceStatus::Cancelled,
        };
        Self { id, kind, definition_key, version, business_key, status, start_time: times.0, end_time: times.1 }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstanceDetail {
    #[serde(flatten)]
    instance: InstanceView,
    /// Null when an event started it.
    started_by: Option<UserId>,
    /// The instance that called it.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_id: Option<InstanceRef>,
    /// The instance's own, not those local to a scope.
    #[schema(value_type = Object)]
    variables: Variables,
    /// Of a case: those that have not ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    plan_items: Option<Vec<PlanItemView>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PlanItemView {
    id: TokenRef,
    definition_id: String,
    /// `available`, `unavailable`, `enabled`, `active`, `async-active` or `wait_repetition`.
    state: &'static str,
}

impl InstanceDetail {
    pub fn new(root: &Instance, Part { row, caller, variables, .. }: Part) -> Self {
        let view = |item: OpenPlanItem| PlanItemView {
            id: TokenRef(root.id, item.id),
            definition_id: item.definition_id.to_owned(),
            state: item.state.name(),
        };
        let InstanceRow(InstanceRef(_, instance), kind, ..) = row;
        let plan_items = (kind == ModelKind::Cmmn).then(|| root.state.plan_items(instance).map(view).collect());
        Self { instance: row.into(), started_by: root.started_by, parent_id: caller, variables, plan_items }
    }
}
