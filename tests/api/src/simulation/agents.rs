//! The agents of the bot `fiscal`, which now and then fail a run or abandon it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tokio::time::sleep;

use super::TICK;
use super::cluster::Cluster;
use crate::support::{Client, Firm, Value, json, text};

/// What a server has acknowledged about a run that it handed over.
#[derive(Default)]
struct Acknowledged {
    items: u64,
    ending: Option<&'static str>,
}

pub struct Agents {
    pub client: Client,
    runs: RefCell<BTreeMap<String, Acknowledged>>,
}

impl Agents {
    pub async fn new(firm: &Firm<'_>) -> Self {
        let client = firm.bot("fiscal").await;
        firm.admin.patch("/api/a/bots/fiscal", json!({"silenceTimeoutSeconds": 20})).await.ok();
        Self { client, runs: RefCell::default() }
    }

    /// It never returns.
    pub async fn work(&self, cluster: &Cluster) {
        loop {
            let poll = json!({"max": 2, "instance": {"instance_id": "worker"}});
            for run in
                cluster.insist(&self.client, "POST", "/v1/runs/poll", poll).await.ok()["runs"].as_array().unwrap()
            {
                let id = text(&run["id"]);
                assert!(
                    self.runs.borrow_mut().insert(id.clone(), Acknowledged::default()).is_none(),
                    "{id} was handed out twice"
                );
                if !cluster.weather.strikes(5) {
                    self.perform(cluster, &id).await;
                }
            }
            sleep(TICK).await;
        }
    }

    async fn perform(&self, cluster: &Cluster, id: &str) {
        let item = |number: u64| json!({"id": number.to_string(), "seq": number, "status": "succeeded"});
        for last in [1, 2] {
            let batch = json!({"items": [item(last - 1), item(last)]});
            cluster.insist(&self.client, "POST", &format!("/v1/runs/{id}/items"), batch).await.ok();
            self.runs.borrow_mut().get_mut(id).unwrap().items = last + 1;
        }
        let ending = if cluster.weather.strikes(20) { "failed" } else { "succeeded" };
        let answer = cluster.insist(&self.client, "PATCH", &format!("/v1/runs/{id}"), json!({"status": ending})).await;
        if answer.status != 409 {
            answer.ok();
            self.runs.borrow_mut().get_mut(id).unwrap().ending = Some(ending);
        }
    }

    pub async fn are_done(&self, firm: &Firm<'_>) -> bool {
        all_runs(firm).await.iter().all(|run| run["finishedAt"].is_string())
    }

    pub async fn check(&self, firm: &Firm<'_>) {
        for (id, acknowledged) in self.runs.take() {
            let run = firm.run(&id).await;
            assert!(acknowledged.ending.is_none_or(|ending| run["status"] == ending), "{run}");
            let stored = firm.admin.get(&format!("/api/a/bot-runs/{id}/items")).await.ok()["content"].take();
            assert_eq!(run["itemsSucceeded"], stored.as_array().unwrap().len());
            assert!((acknowledged.items..=3).contains(&run["itemsTotal"].as_u64().unwrap()), "{run}");
        }
        let failed = all_runs(firm).await.iter().filter(|run| run["status"] == "failed").count();
        let told = firm.admin.all("/api/a/events").await.iter().filter(|event| event["type"] == "run.failed").count();
        assert_eq!(told, failed);
    }
}

pub async fn all_runs(firm: &Firm<'_>) -> Vec<Value> {
    firm.admin.all("/api/a/bots/fiscal/runs").await
}
