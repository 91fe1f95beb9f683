//! Runs work rows in this process: at once when a commit wakes one, and from a sweep of the store every second.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use esteira_core::{Clock, Result, later};
use esteira_store::ports::{Dispatcher, Key, Wake};
use esteira_store::work::Workers;
use tokio::sync::mpsc;
use tokio::task::{Id, JoinSet};
use tokio::time::{MissedTickBehavior, interval};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
const MOST_AT_ONCE: usize = 256;
const QUEUED_WAKE_UPS: usize = 4_096;

pub struct LocalDispatcher {
    wakes: mpsc::Sender<Wake>,
    clock: Clock,
}

pub struct Scheduler {
    wakes: mpsc::Receiver<Wake>,
    clock: Clock,
    running: JoinSet<()>,
    rows: HashMap<Id, Key>,
    keys: HashSet<Key>,
}

#[async_trait]
impl Dispatcher for LocalDispatcher {
    async fn wake(&self, rows: Vec<Wake>) -> Result<()> {
        // The sweep finds those that are due later, and any that a full queue turns away.
        let next_sweep = later(self.clock.now(), SWEEP_EVERY);
        for row in rows.into_iter().filter(|row| row.due <= next_sweep) {
            let _ = self.wakes.try_send(row);
        }
        Ok(())
    }
}

impl Scheduler {
    pub fn new(clock: &Clock) -> (Self, LocalDispatcher) {
        let (sender, wakes) = mpsc::channel(QUEUED_WAKE_UPS);
        let (running, rows, keys) = Default::default();
        (
            Self { wakes, clock: clock.clone(), running, rows, keys },
            LocalDispatcher { wakes: sender, clock: clock.clone() },
        )
    }

    /// Work until `stop` resolves, then finish what has begun.
    pub async fn run(mut self, workers: Arc<Workers>, stop: impl Future<Output = ()>) {
        let mut sweep = interval(SWEEP_EVERY);
        sweep.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut stop = std::pin::pin!(stop);
        // A sweep that filled every slot goes on as soon as there is room, not a second later.
        let mut backlog = false;
        loop {
            let room = MOST_AT_ONCE - self.running.len();
            tokio::select! {
                () = &mut stop => break,
                Some(ended) = self.running.join_next_with_id() => {
                    let id = ended.map_or_else(|panic| panic.id(), |(id, ())| id);
                    self.rows.remove(&id).map(|key| self.keys.remove(&key));
                }
                Some(wake) = self.wakes.recv(), if room > 0 => self.start(&workers, wake),
                _ = sweep.tick() => backlog = self.sweep(&workers).await,
                () = std::future::ready(()), if backlog && room >= MOST_AT_ONCE / 2 => backlog = self.sweep(&workers).await,
            }
        }
        while self.running.join_next().await.is_some() {}
    }

    /// Start what is due by the next sweep. True when some of it found no room.
    async fn sweep(&mut self, workers: &Arc<Workers>) -> bool {
        let due = workers.due(later(self.clock.now(), SWEEP_EVERY), MOST_AT_ONCE / 8).await.unwrap_or_else(|error| {
            tracing::error!(%error, "the sweep failed");
            Vec::new()
        });
        let found = due.len();
        let before = self.running.len();
        for wake in due {
            if self.running.len() == MOST_AT_ONCE {
                return true;
            }
            self.start(workers, wake);
        }
        found >= MOST_AT_ONCE / 8 && self.running.len() > before
    }

    fn start(&mut self, workers: &Arc<Workers>, wake: Wake) {
        if !self.keys.insert(wake.key.clone()) {
            return;
        }
        let (workers, key) = (workers.clone(), wake.key.clone());
        let early = Duration::try_from(self.clock.now().duration_until(wake.due)).unwrap_or_default();
        let task = self.running.spawn(async move {
            if !early.is_zero() {
                tokio::time::sleep(early).await;
            }
            if let Err(error) = workers.run(&key).await {
                tracing::error!(%error, "work could not be run, and waits for the sweep");
                // Its slot stays taken, so that a failing store is not hammered.
                tokio::time::sleep(SWEEP_EVERY).await;
            }
        });
        self.rows.insert(task.id(), wake.key);
    }
}
