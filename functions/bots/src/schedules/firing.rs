use esteira_core::Result;
use esteira_events::{Event, MissReason, emit};
use esteira_store::work::Job;
use esteira_store::{Db, retry};

use super::records::{FireSchedule, Overlap, Schedule};
use crate::runs::{Origin, RunId, enqueue, require_run};

pub async fn fire(job: Job<FireSchedule>) -> Result<()> {
    retry(|| async {
        let (mut tx, now) = (job.db.tx(), job.db.now());
        let Some(mut schedule) = job.db.get::<Schedule>(&job.work.schedule).await? else { return Ok(()) };
        let Some(due) = schedule.next_slot().filter(|slot| *slot <= now) else { return Ok(()) };
        let mut missed = schedule.recurrence.advance(now)?.then_some(MissReason::Downtime);
        if schedule.overlap == Overlap::Skip && is_under_way(&job.db, schedule.last_run).await? {
            missed = Some(MissReason::Overlap);
        } else {
            let queued = enqueue(&mut tx, &schedule.bot, schedule.run.clone(), Origin::Schedule(schedule.id.0)).await?;
            schedule.last_run = Some(queued.run.id);
        }
        if let Some(reason) = missed {
            emit(&mut tx, Event::ScheduleMissed { bot: schedule.bot.clone(), schedule_id: schedule.id.0, due, reason });
        }
        tx.save(&schedule);
        job.finish(tx).await
    })
    .await
}

/// The run, or a retry of it, has not ended.
async fn is_under_way(db: &Db, mut next: Option<RunId>) -> Result<bool> {
    while let Some(id) = next {
        let run = require_run(db, id).await?;
        if !run.status.has_ended() {
            return Ok(true);
        }
        next = run.retried_as;
    }
    Ok(false)
}
