//! Runs that a person queues, with deduplication keys, concurrency keys and retries, and a schedule's.

use std::cell::RefCell;
use std::collections::BTreeSet;

use esteira_core::random;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::agents::all_runs;
use super::cluster::Cluster;
use crate::support::{Firm, Value, json, text};

const RUNS: usize = 10;
const SCHEDULES: &str = "/api/a/bots/fiscal/schedules";

#[derive(Default)]
pub struct QueuedRuns(RefCell<BTreeSet<String>>);

impl QueuedRuns {
    pub async fn play(&self, cluster: &Cluster, firm: &Firm<'_>) {
        let schedule =
            firm.admin.post(SCHEDULES, json!({"cron": "1 * * * *", "run": {"task": "hourly"}})).await.is(201);
        let queue = async |number: usize| {
            sleep(TICK * random::below(80) as u32).await;
            let keys = (number.to_string(), (number % 2).to_string());
            let run = json!({"deduplicationKey": keys.0, "concurrencyKey": keys.1, "priority": random::below(3), "maxRetries": 1, "retryDelaySeconds": 3});
            let id = text(&cluster.insist(&firm.admin, "POST", "/api/a/bots/fiscal/runs", run).await.json["id"]);
            if random::below(5) == 0 {
                sleep(TICK * random::below(5) as u32).await;
                cluster.insist(&firm.admin, "POST", &format!("/api/a/bot-runs/{id}/cancel"), json!({})).await;
            }
            self.0.borrow_mut().insert(id);
        };
        join_all((0..RUNS).map(queue)).await;
        while firm.admin.all(SCHEDULES).await[0]["lastRunId"].is_null() {
            sleep(TICK * 5).await;
        }
        firm.admin.delete(&format!("{SCHEDULES}/{}", text(&schedule["id"]))).await.is(204);
    }

    pub async fn check(&self, firm: &Firm<'_>) {
        let runs = all_runs(firm).await;
        assert_eq!(runs.iter().filter(|run| run["source"] == "schedule").count(), 1);
        let (first, retries): (Vec<_>, Vec<_>) =
            runs.iter().filter(|run| run["source"] == "hobots").partition(|run| run["retryOf"].is_null());
        assert_eq!(first.iter().map(|run| text(&run["id"])).collect::<BTreeSet<_>>(), self.0.take());
        let reported_failures = first.iter().filter(|run| run["status"] == "failed" && run["error"].is_null()).count();
        assert_eq!((first.len(), retries.len()), (RUNS, reported_failures));
        for key in ["0", "1"] {
            let span = |run: &Value| Some((run["startedAt"].as_str()?.to_owned(), text(&run["finishedAt"])));
            let mut spans: Vec<_> = runs.iter().filter(|run| run["concurrencyKey"] == key).filter_map(span).collect();
            spans.sort();
            assert!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "runs of one key overlapped: {spans:?}");
        }
    }
}
