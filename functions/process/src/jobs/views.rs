use esteira_core::Uuid;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::FailedJobRow;
use crate::instances::{InstanceId, TokenRef};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum WaitType {
    Timer,
    /// A run that has not ended.
    Bot,
    /// Work that the platform is about to do by itself.
    Job,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitView {
    pub id: TokenRef,
    #[serde(rename = "type")]
    pub kind: WaitType,
    pub activity_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_date: Option<Timestamp>,
    /// The run of a bot step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedJobView {
    id: TokenRef,
    process_instance_id: InstanceId,
    process_definition_key: String,
    business_key: Option<String>,
    activity_id: String,
    /// The run of a bot step.
    run_id: Option<Uuid>,
    error_code: String,
    error_message: String,
    failed_at: Timestamp,
}

impl From<FailedJobRow> for FailedJobView {
    fn from(FailedJobRow { id, process, business_key, activity, run, failure }: FailedJobRow) -> Self {
        Self {
            id,
            process_instance_id: id.0,
            process_definition_key: process,
            business_key,
            activity_id: activity.to_string(),
            run_id: run,
            error_code: failure.code,
            error_message: failure.message,
            failed_at: failure.at,
        }
    }
}
