//! Notices the check-in that did not come.

use esteira_bots::listening_since;
use esteira_core::Result;
use esteira_events::{Event, emit};
use esteira_store::work::Job;
use esteira_store::{Tx, retry};
use jiff::Timestamp;

use super::records::{CheckMonitor, Monitor, MonitorEntry, MonitorStatus};

pub async fn check_monitor(job: Job<CheckMonitor>, reachable_since: Timestamp) -> Result<()> {
    retry(|| async {
        let (mut tx, now) = (job.db.tx(), job.db.now());
        let Some(mut monitor) = job.db.get::<Monitor>(&job.work.monitor).await? else { return Ok(()) };
        let Some(due) = monitor.check.filter(|due| *due <= now) else { return Ok(()) };
        let since = listening_since(reachable_since, due, now);
        if let Some(limit) = monitor.timed_out_at(since).filter(|limit| *limit <= now) {
            time_out(&mut tx, &mut monitor, limit);
        }
        if monitor.missed_at(since).is_some_and(|limit| limit <= now) {
            miss(&mut tx, &mut monitor, now)?;
        }
        monitor.plan_check(since);
        tx.save(&monitor);
        job.finish(tx).await
    })
    .await
}

fn time_out(tx: &mut Tx<'_>, monitor: &mut Monitor, limit: Timestamp) {
    (monitor.status, monitor.running_since) = (MonitorStatus::TimedOut, None);
    monitor.note(MonitorEntry { timestamp: limit, status: MonitorStatus::TimedOut, duration_ms: None });
    emit(tx, Event::CheckInFailed { bot: monitor.named.bot.clone(), monitor: monitor.named.name.clone() });
}

/// Slots that are overdue together, as after downtime, are one miss.
fn miss(tx: &mut Tx<'_>, monitor: &mut Monitor, now: Timestamp) -> Result<()> {
    let overdue_until = now.checked_sub(monitor.grace()).unwrap_or(now);
    let Some((due, schedule)) = monitor.next_slot().zip(monitor.schedule.as_mut()) else { return Ok(()) };
    schedule.advance(overdue_until)?;
    monitor.status = MonitorStatus::Missed;
    monitor.note(MonitorEntry { timestamp: due, status: MonitorStatus::Missed, duration_ms: None });
    emit(tx, Event::CheckInMissed { bot: monitor.named.bot.clone(), monitor: monitor.named.name.clone(), due });
    Ok(())
}
