use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::{Monitor, MonitorId, MonitorStatus};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MonitorView {
    id: MonitorId,
    bot: String,
    name: String,
    status: MonitorStatus,
    schedule: Option<String>,
    timezone: Option<String>,
    grace_seconds: u32,
    max_runtime_seconds: Option<u32>,
    last_check_in: Timestamp,
    /// The first slot of the schedule that no check-in has answered.
    next_check_in: Option<Timestamp>,
    created_at: Timestamp,
}

impl From<Monitor> for MonitorView {
    fn from(monitor: Monitor) -> Self {
        let next_check_in = monitor.next_slot();
        let (schedule, timezone) = monitor.schedule.map(|schedule| (schedule.cron, schedule.timezone)).unzip();
        Self {
            id: monitor.named.id.into(),
            bot: monitor.named.bot,
            name: monitor.named.name,
            status: monitor.status,
            schedule,
            timezone,
            grace_seconds: monitor.grace_seconds,
            max_runtime_seconds: monitor.max_runtime_seconds,
            last_check_in: monitor.last_check_in,
            next_check_in,
            created_at: monitor.created,
        }
    }
}
