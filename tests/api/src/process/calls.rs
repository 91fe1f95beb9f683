use crate::support::models::{approval, extensions, process, repeated};
use crate::support::{SECOND, World, assert_has, column, json, retry_path, text};

fn caller(attributes: &str, content: &str) -> String {
    let call = format!(r#"<callActivity id="call" calledElement="approval" {attributes}>{content}</callActivity>"#);
    process("caller", &call, &["start call end"])
}

async fn a_called_instance_is_listed_and_read_like_any_other_while_it_runs_and_after(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval("")).await;
    let mappings = extensions(r#"<flowable:in source="number"/><flowable:out source="approved"/>"#);
    let root =
        firm.launch(caller(r#"flowable:businessKey="NF-${number}""#, &mappings), json!({"number": 7, "own": 1})).await;
    let task = firm.tasks(&root).await[0].take();
    let called = text(&task["processInstanceId"]);
    assert_has(&task, json!({"processDefinitionKey": "approval", "businessKey": "NF-7"}));
    assert_eq!(column(&firm.admin.all("/api/a/instances").await.into(), "id"), json!([called, root]));
    assert_has(&firm.instance(&called).await, json!({"status": "RUNNING", "parentId": root, "businessKey": "NF-7"}));
    firm.admin.delete(&format!("/api/a/instances/{called}")).await.fails(409, "called_instance");

    // A new version is for later calls.
    firm.deploy(process("approval", "", &["start end"])).await;
    firm.complete(&called, json!({"approved": true})).await;
    assert_eq!(firm.instance(&root).await["variables"], json!({"number": 7, "own": 1, "approved": true}));
    let ended = firm.instance(&called).await;
    assert_has(&ended, json!({"status": "COMPLETED", "version": 1, "definitionKey": "approval"}));
    assert_eq!(ended["variables"], json!({"number": 7, "approved": true}));
    assert_eq!(column(&firm.activities(&called).await, "activityId"), json!(["start", "approve", "end"]));
    assert_eq!(column(&firm.activities(&root).await, "activityId"), json!(["start", "call", "end"]));
    assert_eq!(firm.admin.all("/api/a/history/instances").await.len(), 2);
    firm.admin.get(&format!("/api/a/instances/{root}.99")).await.fails(404, "instance_not_found");
    firm.hire("stranger", "USER")
        .await
        .get(&format!("/api/a/instances/{called}"))
        .await
        .fails(404, "instance_not_found");
}

async fn cancelling_a_caller_cancels_every_instance_that_it_has_called(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval("")).await;
    let root = firm.launch(caller("", &repeated(60, false)), json!({})).await;
    firm.admin.delete(&format!("/api/a/instances/{root}")).await.is(204);
    let ended = firm.admin.all("/api/a/history/instances").await;
    assert_eq!(column(&ended.into(), "status"), json!(vec!["CANCELLED"; 61]));
    assert_eq!(firm.admin.get("/api/a/tasks").await.ok(), json!([]));
}

async fn a_call_to_a_missing_process_fails_until_that_is_deployed(world: &World) {
    let firm = world.firm().await;
    firm.deploy(caller("", "")).await;
    let start = firm.admin.post("/api/a/instances", json!({"definitionKey": "caller"})).await;
    assert!(start.fails(400, "called_definition_not_found").contains("approval"));
    let root = firm.launch(caller(r#"flowable:async="true""#, ""), json!({})).await;
    world.pass(SECOND).await;
    firm.deploy(approval("")).await;
    firm.admin.post(&retry_path(&firm.failed_jobs().await), json!({})).await.ok();
    assert_eq!(firm.task_keys(&root).await, json!(["approve"]));
}

on_both_stores!(
    a_called_instance_is_listed_and_read_like_any_other_while_it_runs_and_after,
    cancelling_a_caller_cancels_every_instance_that_it_has_called,
    a_call_to_a_missing_process_fails_until_that_is_deployed,
);
