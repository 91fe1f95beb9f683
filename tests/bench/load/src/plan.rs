//! A closed loop: each connection begins its next operation as soon as its last one has ended.

use std::net::SocketAddr;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::Result;
use crate::connection::Connection;
use crate::step::Step;
use crate::template::Values;

/// How long the operations in progress at the end may still take.
const GRACE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    address: SocketAddr,
    connections: usize,
    /// No operation begins after this time, or past `most` of them.
    seconds: f64,
    most: u64,
    /// How many values the blank `sort` goes through in turn.
    sorts: NonZeroU64,
    /// One operation.
    steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Outcome {
    seconds: f64,
    /// One for each operation.
    latencies_us: Vec<u128>,
}

struct Progress {
    started: Instant,
    length: Duration,
    next: AtomicU64,
    /// Tells this load's ids from those of an earlier one on the same server.
    stamp: u128,
}

impl Plan {
    pub async fn run(self) -> Result<Outcome> {
        let (length, stamp) =
            (Duration::try_from_secs_f64(self.seconds)?, SystemTime::UNIX_EPOCH.elapsed()?.as_nanos());
        let progress = Arc::new(Progress { started: Instant::now(), length, next: AtomicU64::new(0), stamp });
        let (plan, mut loops) = (Arc::new(self), JoinSet::new());
        for _ in 0..plan.connections {
            loops.spawn(timeout(length + GRACE, plan.clone().repeat(progress.clone())));
        }
        let mut latencies_us = Vec::new();
        while let Some(ended) = loops.join_next().await {
            latencies_us.extend(ended?.map_err(|_| "a request was never answered")??);
        }
        Ok(Outcome { seconds: progress.started.elapsed().as_secs_f64(), latencies_us })
    }

    async fn repeat(self: Arc<Self>, progress: Arc<Progress>) -> Result<Vec<u128>> {
        let (mut connection, mut latencies) = (Connection::new(self.address), Vec::new());
        while progress.started.elapsed() < progress.length {
            let number = progress.next.fetch_add(1, Ordering::Relaxed);
            if number >= self.most {
                break;
            }
            let unique = format!("{:016x}{number:016x}", progress.stamp);
            let mut values = Values::from([("unique", unique), ("sort", (number % self.sorts).to_string())]);
            let began = Instant::now();
            for step in &self.steps {
                step.run(&mut connection, &mut values).await?;
            }
            latencies.push(began.elapsed().as_micros());
        }
        Ok(latencies)
    }
}
