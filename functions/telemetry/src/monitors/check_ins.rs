//! What a check-in does to its monitor.

use std::time::Duration;

use esteira_core::{Result, later};
use esteira_events::{Event, emit};
use esteira_schedule::Recurrence;
use esteira_store::Tx;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::{Monitor, MonitorEntry, MonitorStatus};
use crate::counting::Subject;
use crate::named::Named;
use crate::pace::Pace;
use crate::signal::Signal;

const DEFAULT_GRACE_SECONDS: u32 = 60;
/// A job whose clock is a little fast checks in before its slot.
const EARLY: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
pub struct CheckIn {
    pub monitor: String,
    pub status: MonitorStatus,
    pub duration_ms: Option<u64>,
    pub schedule: Option<Recurrence>,
    pub grace_seconds: Option<u32>,
    pub max_runtime_seconds: Option<u32>,
}

/// A check-in answers every slot up to this time.
pub fn answered_until(received: Timestamp) -> Timestamp {
    later(received, EARLY)
}

impl Subject for Monitor {
    type Data = CheckIn;
    const SIGNALS_A_COMMIT: usize = 30;

    fn new(first: &Signal<CheckIn>) -> Self {
        Self {
            named: Named { id: first.subject, bot: first.bot.clone(), name: first.data.monitor.clone() },
            created: first.received,
            status: first.data.status,
            last_check_in: first.at(),
            schedule: None,
            grace_seconds: DEFAULT_GRACE_SECONDS,
            max_runtime_seconds: None,
            running_since: None,
            check: None,
            history: Vec::new(),
            pace: Pace::default(),
        }
    }

    fn pace(&mut self) -> &mut Pace<60> {
        &mut self.pace
    }

    async fn count(&mut self, tx: &mut Tx<'_>, fresh: &[&Signal<CheckIn>]) -> Result<()> {
        for signal in fresh {
            let CheckIn { status, duration_ms, .. } = signal.data;
            if status == MonitorStatus::Error {
                emit(tx, Event::CheckInFailed { bot: self.named.bot.clone(), monitor: self.named.name.clone() });
            }
            self.configure(signal);
            if self.is_latest(signal) {
                (self.status, self.last_check_in) = (status, signal.at());
                self.running_since = (status == MonitorStatus::InProgress).then_some(signal.received);
            }
            self.answer_slots(answered_until(signal.received))?;
            self.note(MonitorEntry { timestamp: signal.at(), status, duration_ms });
        }
        self.plan_check(Timestamp::UNIX_EPOCH);
        Ok(())
    }
}

impl Monitor {
    /// Messages come in no set order, and a quick job may begin and end in the same instant.
    fn is_latest(&self, signal: &Signal<CheckIn>) -> bool {
        let begins_too_late = signal.data.status == MonitorStatus::InProgress && !self.history.is_empty();
        signal.at() > self.last_check_in || signal.at() == self.last_check_in && !begins_too_late
    }

    /// A setting holds until a later check-in sends another. One that was overtaken only fills blanks.
    fn configure(&mut self, signal: &Signal<CheckIn>) {
        let (told, overtaken) = (&signal.data, signal.at() < self.last_check_in);
        if let Some(schedule) = &told.schedule {
            let differs = |known: &Recurrence| (&known.cron, &known.timezone) != (&schedule.cron, &schedule.timezone);
            if self.schedule.as_ref().is_none_or(|known| !overtaken && differs(known)) {
                self.schedule = Some(schedule.clone());
            }
        }
        if !overtaken || self.grace_seconds == DEFAULT_GRACE_SECONDS {
            self.grace_seconds = told.grace_seconds.unwrap_or(self.grace_seconds);
        }
        if !overtaken || self.max_runtime_seconds.is_none() {
            self.max_runtime_seconds = told.max_runtime_seconds.or(self.max_runtime_seconds);
        }
    }

    fn answer_slots(&mut self, until: Timestamp) -> Result<()> {
        match &mut self.schedule {
            Some(schedule) if schedule.next.is_some_and(|slot| slot <= until) => schedule.advance(until).map(drop),
            _ => Ok(()),
        }
    }
}
