//! The main job, with timers, a variable that needs a blob, and steps too wide for one commit.

use std::cell::RefCell;
use std::collections::BTreeMap;

use esteira_core::random;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::agents::all_runs;
use super::cluster::Cluster;
use crate::support::models::{bot_step, fan_out, process, timer, timer_definition, user_task};
use crate::support::{Firm, Value, json, text};

const INVOICES: usize = 8;
const BOT_STEPS: usize = 12;

#[derive(Default)]
pub struct Invoices {
    /// By instance: whether a cancel was acknowledged.
    started: RefCell<BTreeMap<String, bool>>,
    /// By instance: the mark that an acknowledged approval left in it.
    approvals: RefCell<BTreeMap<String, Value>>,
}

impl Invoices {
    pub async fn new(firm: &Firm<'_>) -> Self {
        let reminder = timer_definition("timeDuration", "PT5S");
        let elements = [
            user_task("approve"),
            format!(
                r#"<boundaryEvent id="late" attachedToRef="approve" cancelActivity="false">{reminder}</boundaryEvent>"#
            ),
            timer("nap", "PT10S"),
            bot_step("file"),
            r#"<parallelGateway id="split"/><parallelGateway id="join"/><endEvent id="reminded"/>"#.into(),
        ];
        firm.deploy(process(
            "invoice",
            &elements.concat(),
            &["start split approve join file end", "split nap join", "late reminded"],
        ))
        .await;
        firm.deploy(fan_out(BOT_STEPS, bot_step).replace(r#"id="fan""#, r#"id="many-runs""#)).await;
        firm.deploy(fan_out(130, user_task).replace(r#"id="fan""#, r#"id="many-tasks""#)).await;
        Self::default()
    }

    /// Send each invoice until it is acknowledged, and cancel some.
    pub async fn play(&self, cluster: &Cluster, firm: &Firm<'_>) {
        let send = async |(number, key): (usize, &str)| {
            sleep(TICK * random::below(80) as u32).await;
            let variables = json!({"number": number, "xml": "x".repeat(if number == 0 { 70_000 } else { 1 })});
            let sender = firm.admin.with_header("idempotency-key", &number.to_string());
            let start = json!({"definitionKey": key, "variables": variables});
            let id = text(&cluster.insist(&sender, "POST", "/api/a/instances", start).await.is(201)["id"]);
            let mut cancelled = false;
            if key == "many-tasks" || random::below(4) == 0 {
                sleep(TICK * random::below(30) as u32).await;
                cancelled =
                    cluster.insist(&firm.admin, "DELETE", &format!("/api/a/instances/{id}"), json!({})).await.status
                        == 204;
            }
            self.started.borrow_mut().insert(id, cancelled);
        };
        join_all(["invoice"; INVOICES].into_iter().chain(["many-runs", "many-tasks"]).enumerate().map(send)).await;
    }

    /// A manager who completes tasks and retries failed jobs. It never returns.
    pub async fn attend(&self, cluster: &Cluster, firm: &Firm<'_>) {
        let pick = async |path: &str| {
            let rows = cluster.insist(&firm.admin, "GET", path, json!({})).await.ok();
            rows.get(random::below(rows.as_array().unwrap().len())).cloned()
        };
        loop {
            sleep(TICK * 4).await;
            if let Some(task) = pick("/api/a/tasks?size=5").await {
                let mark = json!(random::bits().to_string());
                let (path, body) =
                    (format!("/api/a/tasks/{}/complete", text(&task["id"])), json!({"variables": {"mark": mark}}));
                let answer = cluster.insist(&firm.admin, "POST", &path, body).await;
                assert!([200, 404].contains(&answer.status), "{}", answer.json);
                if answer.status == 200 && task["taskDefinitionKey"] == "approve" {
                    assert_eq!(
                        self.approvals.borrow_mut().insert(text(&task["processInstanceId"]), mark),
                        None,
                        "approved twice"
                    );
                }
            }
            if let Some(job) = pick("/api/a/instances/failed-jobs").await {
                let (instance, id) = (text(&job["processInstanceId"]), text(&job["id"]));
                let path = match firm.run(&text(&job["runId"])).await["succeededLate"] == true {
                    true => format!("/api/a/instances/{instance}/waits/{id}/trigger"),
                    false => format!("/api/a/instances/failed-jobs/{id}/retry"),
                };
                cluster.send(&firm.admin, "POST", &path, &json!({})).await;
            }
        }
    }

    pub async fn have_ended(&self, firm: &Firm<'_>) -> bool {
        firm.admin.all("/api/a/instances").await.is_empty()
    }

    pub async fn check(&self, firm: &Firm<'_>) {
        let (started, approvals, runs) = (self.started.take(), self.approvals.take(), all_runs(firm).await);
        assert_eq!(
            (started.len(), firm.admin.all("/api/a/history/instances").await.len()),
            (INVOICES + 2, INVOICES + 2)
        );
        for (id, cancelled) in started {
            let instance = firm.instance(&id).await;
            assert!(!cancelled || instance["status"] == "CANCELLED");
            assert!(
                approvals.get(&id).is_none_or(|mark| instance["variables"]["mark"] == *mark),
                "an approval was lost"
            );
            let mut done = BTreeMap::<String, usize>::new();
            for activity in
                firm.activities(&id).await.as_array().unwrap().iter().filter(|it| it["status"] == "COMPLETED")
            {
                *done.entry(text(&activity["activityId"])).or_default() += 1;
            }
            done.remove("join");
            assert!(done.values().all(|times| *times == 1), "a step was doubled: {done:?}");
            let did_the_work = |run: &&Value| run["status"] == "succeeded" || run["succeededLate"] == true;
            let filed = runs.iter().filter(|run| run["processInstanceId"] == id).filter(did_the_work).count();
            let steps = if instance["definitionKey"] == "invoice" { 1 } else { BOT_STEPS };
            assert!(
                filed == steps || instance["status"] == "CANCELLED" && filed < steps,
                "{id} was filed {filed} times"
            );
        }
    }
}
