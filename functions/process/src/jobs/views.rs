use esteira_core::Uuid;
use esteira_engine::Channel;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::FailedJobRow;
use crate::instances::{InstanceRef, TokenRef};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum WaitType {
    Timer,
    Message,
    Signal,
    /// A receive task.
    Receive,
    /// A case's user or generic event listener.
    Listener,
    /// A case's plain task.
    Task,
    /// An activity that runs when it is triggered.
    Enabled,
    /// A run that has not ended.
    Bot,
    /// Work that the platform is about to do by itself.
    Job,
}

impl From<Channel> for WaitType {
    fn from(channel: Channel) -> Self {
        match channel {
            Channel::Message => Self::Message,
            Channel::Receive => Self::Receive,
            Channel::Signal | Channel::OwnSignal => Self::Signal,
            Channel::Listener => Self::Listener,
            Channel::Task => Self::Task,
        }
    }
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
    /// The name of the message or signal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_name: Option<String>,
    /// The run of a bot step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedJobView {
    id: TokenRef,
    process_instance_id: InstanceRef,
    process_definition_key: String,
    business_key: Option<String>,
    activity_id: String,
    /// The run of a bot step.
    run_id: Option<Uuid>,
    error_code: String,
    error_message: String,
    failed_at: Timestamp,
    attempts: u32,
    /// When it is tried again by itself. Null for a dead letter.
    retry_at: Option<Timestamp>,
}

impl From<FailedJobRow> for FailedJobView {
    fn from(
        FailedJobRow { id, instance, attempts, process, business_key, activity, run, failure }: FailedJobRow,
    ) -> Self {
        Self {
            id,
            process_instance_id: InstanceRef(id.0, instance),
            process_definition_key: process,
            business_key,
            activity_id: activity.to_string(),
            run_id: run,
            error_code: failure.code,
            error_message: failure.message,
            failed_at: failure.at,
            attempts,
            retry_at: failure.retry_at,
        }
    }
}
