//! What the hot requests ask of the store.

use std::sync::Arc;

use crate::support::memory::{MemoryStore, Usage};
use crate::support::models::{approval, process, repeated};
use crate::support::{World, json, text};

#[tokio::test]
async fn a_plain_approval_takes_one_read_a_request_and_one_commit_a_change() {
    let store = Arc::new(MemoryStore::default());
    let world = World::on(|_| store.clone()).await;
    let firm = world.firm().await;
    firm.launch(approval(""), json!({})).await;
    let spent = || {
        let Usage { reads, commits, .. } = store.take_usage();
        (reads, commits)
    };
    spent();
    let id = firm.start("approval", json!({"amount": 1})).await;
    assert_eq!(spent(), (1, 1));
    let task = text(&firm.tasks(&id).await[0]["id"]);
    assert_eq!(spent(), (1, 0));
    firm.admin.post(&format!("/api/a/tasks/{task}/complete"), json!({"variables": {"ok": true}})).await.ok();
    assert_eq!(spent(), (1, 1));
    assert!(world.app.workers.due(world.clock.now(), 1).await.unwrap().is_empty());
}

#[tokio::test]
async fn ten_thousand_tasks_with_a_form_cost_an_inbox_no_more_than_two_hundred() {
    let store = Arc::new(MemoryStore::default());
    let world = World::on(|_| store.clone()).await;
    let firm = world.firm().await;
    let ana = firm.clerk("ana").await;
    let mut costs = Vec::new();
    for (key, tasks) in [("few", 200), ("many", 10_000)] {
        let terms = r#"flowable:candidateGroups="fiscal" flowable:formKey="check" flowable:dueDate="P1D""#;
        let task = format!(r#"<userTask id="a" {terms}>{}</userTask>"#, repeated(tasks, false));
        firm.deploy(process(key, &task, &["start a end"])).await;
        let version = firm.form(key, "check", json!({"fields": []})).await;
        firm.start(key, json!({})).await;
        world.settle().await;
        assert_eq!(ana.get("/api/a/tasks").await.ok()[99]["formVersionId"], version);
        store.take_usage();
        for path in ["/api/a/tasks", "/api/a/tasks?dueBefore=2100-01-01T00:00:00Z", "/api/me/tasks"] {
            assert_eq!(ana.get(path).await.ok().as_array().unwrap().len(), 100);
        }
        costs.push(store.take_usage());
    }
    assert_eq!((costs[0], costs[1].rows < 310), (costs[1], true));
    assert_eq!(ana.get("/api/a/notifications").await.ok()["totalElements"], 2);
}
