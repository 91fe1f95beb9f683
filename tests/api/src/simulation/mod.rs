//! A seeded fault simulation: people, agents and workers use two servers whose store conflicts, throttles, loses answers
//! and dies between any two calls, while wake-ups are doubled, late and dropped.
//!
//! Then the faults stop and all is left to finish. Nothing that was acknowledged may be missing, doubled or stuck, and
//! each counter and index must equal its records. A feature adds its flow as a file like `invoices.rs`.
//!
//! `ESTEIRA_SEEDS=100..200` picks the seeds. A seed repeats exactly.

mod agents;
mod alerts;
mod approvals;
mod cluster;
mod conversations;
mod errors;
mod faults;
mod invoices;
mod queued_runs;

use std::panic::catch_unwind;
use std::time::Duration;

use esteira_core::random;
use futures_util::future::join_all;
use jiff::Timestamp;

use self::agents::Agents;
use self::approvals::Approvals;
use self::cluster::Cluster;
use self::invoices::Invoices;
use self::queued_runs::QueuedRuns;
use crate::support::{Firm, HOUR, SECOND};

/// A second on the product's clock takes this long on the runtime's, where a store call takes a few milliseconds.
const TICK: Duration = Duration::from_millis(50);
const STORM_TICKS: u32 = 120;
const MOST_TICKS: u32 = 3_000;

/// Returns how many calls were made and how many servers died.
async fn simulate(seed: u64) -> (u64, u64) {
    random::seed(seed);
    let cluster = Cluster::new().await;
    let firm = cluster.world.firm().await;
    let (agents, invoices, runs) = (Agents::new(&firm).await, Invoices::new(&firm).await, QueuedRuns::default());
    let other_firm = Firm::new(&cluster.world, "other").await;
    let tally = conversations::prepare(&other_firm).await;
    alerts::hire_manager(&firm).await;
    let approvals = Approvals::new(&cluster.world).await;
    cluster.weather.begin_storm();
    let time = async {
        for tick in 0..MOST_TICKS {
            tokio::time::sleep(TICK).await;
            cluster.world.clock.advance(SECOND);
            if tick == STORM_TICKS {
                cluster.weather.end_storm();
            }
        }
        panic!("some work is stuck");
    };
    let flows = async {
        tokio::join!(
            invoices.play(&cluster, &firm),
            conversations::play(&cluster, &other_firm),
            approvals.play(&cluster),
            runs.play(&cluster, &firm),
            errors::play(&cluster, &agents.client)
        );
        while cluster.weather.is_stormy()
            || !invoices.have_ended(&firm).await
            || !agents.are_done(&firm).await
            || !conversations::have_ended(&other_firm).await
        {
            tokio::time::sleep(TICK * 5).await;
        }
    };
    tokio::select! {
        biased;
        () = time => {}
        () = flows => {}
        _ = join_all([(); 3].map(|()| agents.work(&cluster))) => {}
        _ = join_all([(); 2].map(|()| invoices.attend(&cluster, &firm))) => {}
        () = cluster.run_workers() => {}
    }
    cluster.world.pass(60 * SECOND).await;
    agents.check(&firm).await;
    invoices.check(&firm).await;
    conversations::check(&other_firm, &tally).await;
    approvals.check().await;
    runs.check(&firm).await;
    errors::check(&firm).await;
    alerts::check(&cluster.world, &firm).await;
    cluster.world.assert_consistent().await;
    for pause in [60 * SECOND, 31 * 24 * HOUR] {
        cluster.world.pass(pause).await;
    }
    assert_eq!(cluster.world.app.workers.due(Timestamp::MAX, 1).await.unwrap(), [], "work is left over");
    cluster.assert_no_orphan_blob();
    cluster.weather.totals()
}

fn run(seed: u64) -> (u64, u64) {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    catch_unwind(|| runtime().block_on(Box::pin(simulate(seed))))
        .unwrap_or_else(|_| panic!("repeat it with ESTEIRA_SEEDS={seed}..{}", seed + 1))
}

#[test]
fn nothing_acknowledged_is_missing_doubled_or_stuck() {
    let seeds = std::env::var("ESTEIRA_SEEDS").unwrap_or("0..12".into());
    let (first, end) = seeds.split_once("..").expect("ESTEIRA_SEEDS is a range, such as 0..100");
    let deaths: u64 = (first.parse().unwrap()..end.parse().unwrap()).map(|seed| run(seed).1).sum();
    assert!(deaths > 0, "no server died, so nothing was tried");
}

#[test]
fn a_seed_repeats_exactly() {
    assert_eq!(run(7), run(7));
}
