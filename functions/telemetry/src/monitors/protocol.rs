use esteira_core::{Error, Result, valid};
use esteira_schedule::Recurrence;
use garde::Validate;
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;

use super::check_ins::{CheckIn, answered_until};
use super::records::MonitorStatus;
use crate::Tenancy;
use crate::signal::{Arrival, Signal};

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct CheckInPayload {
    /// The first check-in under a name creates its monitor.
    #[garde(custom(valid::name))]
    monitor: String,
    status: CheckInStatus,
    timestamp: Timestamp,
    #[garde(range(min = 0.0))]
    duration_ms: Option<f64>,
    /// When check-ins are due, as a cron expression of five fields.
    schedule: Option<String>,
    /// Of the schedule, as an IANA name. The tenant's by default.
    #[garde(inner(custom(valid::time_zone)))]
    timezone: Option<String>,
    /// How late a check-in may be. 60 by default.
    #[garde(range(min = 1, max = 86_400))]
    grace_seconds: Option<u32>,
    /// How long after `in_progress` the job must have ended. No limit by default.
    #[garde(range(min = 1, max = 604_800))]
    max_runtime_seconds: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum CheckInStatus {
    InProgress,
    Ok,
    Error,
}

impl CheckInPayload {
    pub async fn into_signal(self, arrival: &Arrival<'_>, tenancy: &dyn Tenancy) -> Result<Signal<CheckIn>> {
        let (status, tag) = match self.status {
            CheckInStatus::InProgress => (MonitorStatus::InProgress, "in_progress"),
            CheckInStatus::Ok => (MonitorStatus::Ok, "ok"),
            CheckInStatus::Error => (MonitorStatus::Error, "error"),
        };
        let check_in = CheckIn {
            schedule: self.recurrence(arrival, tenancy).await?,
            monitor: self.monitor.clone(),
            status,
            duration_ms: self.duration_ms.map(|duration| duration as u64),
            grace_seconds: self.grace_seconds,
            max_runtime_seconds: self.max_runtime_seconds,
        };
        // It has no id of its own, and a retry repeats all of these.
        let id = format!("{tag} {} {}", self.timestamp, self.monitor);
        Ok(arrival.signal(&["monitor", &self.monitor], id, self.timestamp, check_in))
    }

    async fn recurrence(&self, arrival: &Arrival<'_>, tenancy: &dyn Tenancy) -> Result<Option<Recurrence>> {
        let Some(cron) = &self.schedule else { return Ok(None) };
        let timezone = match &self.timezone {
            Some(timezone) => timezone.clone(),
            None => tenancy.timezone(arrival.tenant).await?,
        };
        Recurrence::new(cron, &timezone, answered_until(arrival.received)).map(Some).map_err(|error| {
            Error::invalid_field("schedule", error.fields.into_iter().map(|field| field.message).collect::<String>())
        })
    }
}
