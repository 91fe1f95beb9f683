//! The minute tick: it runs the `Sweep` rows that are due, and sees that each `Engine` row has an execution.

use std::future::ready;
use std::time::Duration;

use esteira_core::{Error, Result, later};
use esteira_store::Adapters;
use esteira_store::ports::{Lane, Wake};
use esteira_store::work::Workers;
use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use serde::Serialize;
use tokio::time::{Instant, sleep_until, timeout};

/// Past the next tick, so that a distant timer has its execution before it is due.
const LOOK_AHEAD: Duration = Duration::from_secs(90);
const ROWS_AT_ONCE: usize = 64;
const STARTS_AT_ONCE: usize = 16;

#[derive(Serialize)]
pub struct Swept {
    pub ran: usize,
    pub woken: usize,
}

/// Takes rows for half of `time`, which leaves the other half for those in hand to end. The next tick takes the rest.
pub async fn sweep(workers: &Workers, adapters: &Adapters, time: Duration) -> Result<Swept> {
    let (now, closing) = (adapters.clock.now(), Instant::now() + time / 2);
    // A pass for each lane, so that a backlog in one does not hide the other.
    let sweep_rows = Pass { lane: Lane::Sweep, at_once: ROWS_AT_ONCE, closing };
    let engine_rows = Pass { lane: Lane::Engine, at_once: STARTS_AT_ONCE, closing };
    let ran = sweep_rows.over(workers.all_due(now), async |row| workers.run(&row.key).await.map(drop));
    let woken = engine_rows
        .over(workers.all_due(later(now, LOOK_AHEAD)), async |row| adapters.dispatcher.wake(vec![row]).await);
    let both = timeout(time, async { tokio::join!(ran, woken) }).await;
    let (ran, woken) = both.map_err(|_| Error::unavailable("work was cut off at the tick's deadline"))?;
    Ok(Swept { ran: ran?, woken: woken? })
}

struct Pass {
    lane: Lane,
    at_once: usize,
    closing: Instant,
}

impl Pass {
    /// How many rows it took. A failure does not keep it from the others, and is reported at the end.
    async fn over(&self, rows: BoxStream<'_, Result<Wake>>, take: impl AsyncFn(Wake) -> Result<()>) -> Result<usize> {
        let of_lane = rows.try_filter(|row| ready(row.lane == self.lane));
        let mut rows = of_lane.take_until(Box::pin(sleep_until(self.closing)));
        let taken = rows.by_ref().map(|row| async { take(row?).await }).buffer_unordered(self.at_once);
        let count = taken.fold(Ok(0), async |count, taken| Ok(count? + taken.map(|()| 1)?)).await;
        if rows.take_result().is_some() {
            tracing::warn!(lane = ?self.lane, "a backlog is left for the next tick");
        }
        count
    }
}
