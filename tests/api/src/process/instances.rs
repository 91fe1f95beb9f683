use futures_util::future::join_all;

use crate::support::models::{approval, process};
use crate::support::{Client, Firm, MINUTE, Value, World, assert_has, column, json, text};

const START: &str = "/api/a/instances";

fn sum() -> String {
    let elements = r#"<serviceTask id="add" flowable:expression="${a + b}" flowable:resultVariable="sum"/>
                      <exclusiveGateway id="check"/><endEvent id="other"/>"#;
    process("sum", elements, &["start add check end?sum==0.3", "check other?sum>1"])
}

async fn total(client: &Client, path: &str) -> Value {
    client.get(path).await.ok()["totalElements"].take()
}

async fn an_instance_with_no_wait_ends_in_its_start_and_numbers_keep_their_digits(world: &World) {
    let firm = world.firm().await;
    firm.deploy(sum()).await;
    let key = "35270112345678000190550010000001231000001234";
    let body = format!(
        r#"{{"definitionKey": "sum", "businessKey": "nf-1", "variables": {{"a": 0.1, "b": 0.2, "key": {key}, "price": 1.50}}}}"#
    );
    let started = firm.admin.send("POST", START, body).await.is(201);
    assert_has(
        &started,
        json!({"definitionKey": "sum", "version": 1, "type": "BPMN", "businessKey": "nf-1", "status": "COMPLETED"}),
    );
    let id = text(&started["id"]);
    assert_eq!(firm.instance(&id).await, started);
    assert_eq!(started["variables"].to_string(), format!(r#"{{"a":0.1,"b":0.2,"key":{key},"price":1.50,"sum":0.3}}"#));
    let activities = firm.activities(&id).await;
    assert_eq!(column(&activities, "activityId"), json!(["start", "add", "check", "end"]));
    assert_has(
        &activities[1],
        json!({"activityType": "serviceTask", "status": "COMPLETED", "endTime": "2027-01-15T08:00:00Z"}),
    );
    assert_eq!(total(&firm.admin, START).await, 0);
    assert_has(&firm.admin.get("/api/a/history/instances").await.ok()["content"], json!([{"id": id, "type": "BPMN"}]));
}

async fn a_start_that_fails_names_the_cause_and_leaves_nothing(world: &World) {
    let firm = world.firm().await;
    firm.deploy(sum()).await;
    firm.deploy(process("endless", r#"<task id="a"/><task id="b"/>"#, &["start a b a"])).await;
    let rows = async || world.adapters.store.scan(None).await.unwrap().rows.len();
    let (before, keyed) = (rows().await, firm.admin.with_header("idempotency-key", "one"));
    let cases = [
        (json!({"definitionKey": "sum", "variables": {"a": 1}}), 400, "'b'"),
        (json!({"definitionKey": "sum", "variables": {"a": 0, "b": 0}}), 400, "check"),
        (json!({"definitionKey": "endless"}), 400, "laço"),
        (json!({"definitionKey": "nothing"}), 404, "nothing"),
        (json!({"definitionKey": "sum", "variables": {"ai_total": 1}}), 400, "ai_total"),
        (json!({"definitionKey": "sum", "variables": {"tenantId": 1}}), 400, "tenantId"),
        (json!({"definitionKey": "sum", "variables": [1]}), 400, "variables"),
        (json!({"definitionKey": "sum", "attachmentIds": ["x"]}), 400, "attachmentIds"),
        (json!({"definitionKey": "sum", "businessKey": "x".repeat(256)}), 400, "businessKey"),
    ];
    for (body, status, cause) in cases {
        let message = text(&keyed.post(START, body).await.is(status)["message"]);
        assert!(message.contains(cause), "{message} does not name {cause}");
    }
    assert_eq!(rows().await, before);
}

async fn one_idempotency_key_starts_one_instance(world: &World) {
    let mut firm = world.firm().await;
    firm.deploy(approval("")).await;
    let keyed = |client: &Client| client.with_header("idempotency-key", "nf/1");
    let (admin, body) = (keyed(&firm.admin), json!({"definitionKey": "approval", "variables": {"n": 1}}));
    let answers = join_all((0..10).map(|_| admin.post(START, body.clone()))).await;
    let ids: Vec<_> = answers.into_iter().map(|answer| answer.is(201)["id"].take()).collect();
    assert!(ids.iter().all(|id| *id == ids[0]));
    admin.post(START, json!({"definitionKey": "approval"})).await.fails(409, "idempotency_key_reused");
    assert_ne!(keyed(&*firm.hire("ana", "USER").await).post(START, body.clone()).await.is(201)["id"], ids[0]);
    firm.pass(7 * 24 * 60 * MINUTE).await;
    keyed(&firm.admin).post(START, body).await.is(201);
    assert_eq!(total(&firm.admin, START).await, 3);
}

async fn lists_page_newest_first_and_clamp_their_size(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval("")).await;
    let mut ids = Vec::new();
    for _ in 0..23 {
        ids.insert(0, firm.start("approval", json!({})).await);
    }
    let page = async |query: &str| firm.admin.get(&format!("{START}?{query}")).await.ok();
    let first = page("").await;
    assert_has(&first, json!({"number": 0, "size": 20, "totalElements": 23, "totalPages": 2}));
    assert_eq!(column(&first, "id"), json!(ids[..20]));
    assert_eq!(column(&page("page=1&type=BPMN").await, "id"), json!(ids[20..]));
    assert_eq!(column(&page(&format!("after={}", text(&first["next"]))).await, "id"), json!(ids[20..]));
    assert_eq!(column(&page("size=1&sort=startTime,asc").await, "id"), json!(ids[22..]));
    assert_has(&page("size=5000&type=CMMN").await, json!({"size": 100, "content": [], "totalElements": 0}));
}

async fn a_user_sees_what_they_started_or_worked_on(world: &World) {
    let firm = world.firm().await;
    let (ana, bia, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"), firm.hire("eva", "MODELER"));
    firm.deploy(approval(r#"flowable:assignee="bia@example.com""#)).await;
    let id = text(&ana.post(START, json!({"definitionKey": "approval"})).await.is(201)["id"]);
    let paths =
        [format!("{START}/{id}"), format!("{START}/{id}/waits"), format!("/api/a/history/instances/{id}/activities")];
    for path in &paths {
        assert_eq!(
            [ana.get(path).await.status, bia.get(path).await.status, eva.get(path).await.status],
            [200, 200, 404]
        );
    }
    assert_eq!((total(&ana, START).await, total(&eva, START).await), (json!(1), json!(0)));
    bia.post(&format!("{}/complete", firm.task_path(&id).await), json!({})).await.ok();
    for (client, ended) in [(&ana, 1), (&bia, 1), (&eva, 0)] {
        assert_eq!(
            (total(client, START).await, total(client, "/api/a/history/instances").await),
            (json!(0), json!(ended))
        );
    }
}

async fn only_a_super_admin_outside_any_tenant_names_one_for_history(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    firm.launch(sum(), json!({"a": 1, "b": 1})).await;
    let named = format!("/api/a/history/instances?tenantId={}", firm.id);
    assert_eq!(total(&world.root().await, &named).await, 1);
    world.root().await.get("/api/a/history/instances").await.fails(400, "validation_failed");
    other.admin.get(&named).await.fails(403, "tenant_id_not_allowed");
}

async fn cancelling_ends_the_instance_with_its_task_once(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(approval(""), json!({"n": 1})).await;
    let task = firm.task_path(&id).await;
    firm.admin.delete(&format!("{START}/{id}")).await.is(204);
    assert_has(&firm.instance(&id).await, json!({"status": "CANCELLED", "variables": {"n": 1}}));
    assert_eq!(column(&firm.activities(&id).await, "status"), json!(["COMPLETED", "CANCELLED"]));
    assert_eq!(firm.admin.get("/api/a/tasks").await.ok(), json!([]));
    firm.admin.post(&format!("{task}/complete"), json!({})).await.fails(404, "task_not_found");
    firm.admin.delete(&format!("{START}/{id}")).await.fails(409, "instance_ended");
}

async fn a_variable_of_megabytes_is_kept(world: &World) {
    let (firm, large) = (world.firm().await, "ç".repeat(1 << 20));
    let id = firm.launch(approval(""), json!({"xml": large})).await;
    firm.complete(&id, json!({"copy": large})).await;
    assert!(firm.instance(&id).await["variables"] == json!({"xml": large, "copy": large}));
    let body = json!({"definitionKey": "approval", "variables": {"xml": large.repeat(2)}});
    firm.admin.post(START, body).await.fails(413, "body_too_large");
}

on_both_stores!(
    an_instance_with_no_wait_ends_in_its_start_and_numbers_keep_their_digits,
    a_start_that_fails_names_the_cause_and_leaves_nothing,
    one_idempotency_key_starts_one_instance,
    lists_page_newest_first_and_clamp_their_size,
    a_user_sees_what_they_started_or_worked_on,
    only_a_super_admin_outside_any_tenant_names_one_for_history,
    cancelling_ends_the_instance_with_its_task_once,
    a_variable_of_megabytes_is_kept,
);
