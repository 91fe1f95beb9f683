use esteira_core::Uuid;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Names and fields are both stored and shown, so they never change. No field may be a fraction, which serde cannot
/// read back from under a tag while numbers keep their digits.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", content = "data")]
pub enum Event {
    #[serde(rename = "run.failed", rename_all = "camelCase")]
    RunFailed { bot: String, run_id: Uuid, task: Option<String>, message: Option<String>, retry_run_id: Option<Uuid> },
    /// One instance of a bot has stopped polling and sending heartbeats.
    #[serde(rename = "bot.offline", rename_all = "camelCase")]
    BotOffline { bot: String, instance_id: String, last_seen: Timestamp },
    /// A slot of a schedule made no run of its own.
    #[serde(rename = "schedule.missed", rename_all = "camelCase")]
    ScheduleMissed { bot: String, schedule_id: Uuid, due: Timestamp, reason: MissReason },
    #[serde(rename = "check_in.missed", rename_all = "camelCase")]
    CheckInMissed { bot: String, monitor: String, due: Timestamp },
    #[serde(rename = "check_in.failed", rename_all = "camelCase")]
    CheckInFailed { bot: String, monitor: String },
    #[serde(rename = "issue.opened", rename_all = "camelCase")]
    IssueOpened { bot: String, issue_id: Uuid, title: String },
    #[serde(rename = "issue.regressed", rename_all = "camelCase")]
    IssueRegressed { bot: String, issue_id: Uuid, title: String },
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MissReason {
    /// Nothing was running the schedule. One run stands for all such slots.
    Downtime,
    /// The previous run had not ended.
    Overlap,
}
