use crate::support::models::{approval, process, user_task};
use crate::support::{Client, Firm, HOUR, SECOND, Value, World, assert_has, column, json, text};

const NUMBERED: &str = r#"flowable:candidateGroups="${group}" flowable:dueDate="${due}""#;

async fn open(world: &World, firm: &Firm<'_>, key: &str, group: &str, due: Option<&str>) -> String {
    let start = json!({"definitionKey": "approval", "businessKey": key, "variables": {"group": group, "due": due}});
    world.clock.advance(SECOND);
    text(&firm.admin.post("/api/a/instances", start).await.is(201)["id"])
}

async fn keys(client: &Client, path: &str) -> String {
    column(&client.get(path).await.ok(), "businessKey").as_array().unwrap().iter().map(text).collect()
}

async fn filters_narrow_what_the_caller_may_see_and_never_widen_it(world: &World) {
    let firm = world.firm().await;
    let ana = firm.clerk("ana").await;
    firm.deploy(approval(NUMBERED)).await;
    let a = open(world, &firm, "a", "fiscal", Some("P2D")).await;
    let b = open(world, &firm, "b", "fiscal", Some("PT1M")).await;
    open(world, &firm, "c", "fiscal", None).await;
    let d = open(world, &firm, "d", "folha", Some("PT2M")).await;
    ana.post(&format!("{}/claim", firm.task_path(&b).await), json!({})).await.ok();
    world.clock.advance(HOUR / 2);
    let cases = [
        ("", "cba", "dcba"),
        ("mine=true", "b", ""),
        ("unassigned=true", "ca", "dca"),
        ("unassigned=true&size=1&page=1", "a", "c"),
        ("overdue=true", "b", "bd"),
        ("overdue=true&size=1&page=1", "", "d"),
        ("dueBefore=2028-01-01T00:00:00Z", "ba", "bda"),
        ("dueAfter=2027-01-16T00:00:00-03:00", "a", "a"),
        ("candidateGroup=Fiscal", "ca", "ca"),
        ("businessKey=d", "", "d"),
        ("processDefinitionKey=approval&taskDefinitionKey=approve&businessKey=a", "a", "a"),
        ("processDefinitionKey=other", "", ""),
        (&format!("processInstanceId={d}&overdue=true"), "", "d"),
        (&format!("processInstanceId={a}&overdue=true"), "", ""),
    ];
    for (query, hers, all) in cases {
        let path = format!("/api/a/tasks?{query}");
        assert_eq!([keys(&ana, &path).await, keys(&firm.admin, &path).await], [hers, all], "{query}");
    }
    for query in ["candidateGroup=folha", "assignee=root@example.com"] {
        ana.get(&format!("/api/a/tasks?{query}")).await.fails(403, "role_required");
    }
    for query in ["mine=true&delegated=true", "dueBefore=amanha"] {
        ana.get(&format!("/api/a/tasks?{query}")).await.fails(400, "invalid_query");
    }
}

async fn one_inbox_holds_a_persons_tasks_of_every_tenant_they_are_in(world: &World) {
    let (firm, other, third) = (world.firm().await, Firm::new(world, "other").await, Firm::new(world, "third").await);
    let ana = firm.clerk("ana").await;
    let seat = json!({"userId": ana.id, "role": "MANAGER"});
    let seat = other.admin.post(&format!("/api/admin/tenants/{}/members", other.id), seat).await.is(201);
    other.admin.patch(&format!("/api/a/members/{}", text(&seat["id"])), json!({"processRoles": ["folha"]})).await.ok();
    for each in [&firm, &other, &third] {
        each.deploy(approval(NUMBERED)).await;
    }
    third.launch(approval(r#"flowable:assignee="ana@example.com""#), json!({})).await;
    open(world, &firm, "a", "fiscal", Some("P1D")).await;
    open(world, &other, "b", "folha", Some("P2D")).await;
    open(world, &firm, "c", "fiscal", None).await;
    open(world, &other, "x", "fiscal", None).await;
    open(world, &firm, "y", "folha", None).await;
    let outside = world.anyone.with_token(&world.login("ana@example.com").await["accessToken"]);
    assert_eq!(column(&outside.get("/api/me/tasks").await.ok(), "tenantSlug"), json!(["acme", "other", "acme"]));
    for (query, expected) in [("", "cba"), ("size=2&page=1", "a"), ("dueBefore=2028-01-01T00:00:00Z", "ab")] {
        assert_eq!(keys(&ana, &format!("/api/me/tasks?{query}")).await, expected);
    }
    firm.admin.patch(&format!("/api/admin/tenants/{}/suspend", other.id), json!({})).await.ok();
    assert_eq!(keys(&outside, "/api/me/tasks").await, "ca");
}

async fn completed_tasks_are_listed_to_whom_they_were_offered(world: &World) {
    let firm = world.firm().await;
    let (ana, bia, eva) = (firm.clerk("ana").await, firm.clerk("bia").await, firm.hire("eva", "USER").await);
    firm.deploy(approval(NUMBERED)).await;
    let [a, b, c] = [
        open(world, &firm, "a", "fiscal", None).await,
        open(world, &firm, "b", "folha", None).await,
        open(world, &firm, "c", "fiscal", None).await,
    ];
    firm.complete(&b, json!({})).await;
    world.clock.advance(SECOND);
    ana.post(&format!("{}/complete", firm.task_path(&a).await), json!({})).await.ok();
    firm.admin.delete(&format!("/api/a/instances/{c}")).await.is(204);
    let path = "/api/a/tasks/completed";
    let done =
        json!([{"processInstanceId": a, "name": "Approve", "completedBy": ana.id, "endTime": world.clock.now()}]);
    assert_has(&bia.get(path).await.ok(), done);
    assert_eq!([keys(&ana, path).await, keys(&eva, path).await, keys(&firm.admin, path).await], ["a", "", "ab"]);
    assert_eq!(keys(&firm.admin, &format!("{path}?size=1&page=1")).await, "b");
}

async fn a_completion_that_is_refused_is_not_listed(world: &World) {
    let firm = world.firm().await;
    let model = process("check", &(user_task("a") + r#"<exclusiveGateway id="gate"/>"#), &["start a gate end?ok"]);
    let task = firm.task_path(&firm.launch(model, json!({})).await).await;
    firm.admin.post(&format!("{task}/complete"), json!({})).await.is(400);
    assert_eq!(firm.admin.get("/api/a/tasks/completed").await.ok(), Value::Array(vec![]));
}

on_both_stores!(
    filters_narrow_what_the_caller_may_see_and_never_widen_it,
    one_inbox_holds_a_persons_tasks_of_every_tenant_they_are_in,
    completed_tasks_are_listed_to_whom_they_were_offered,
    a_completion_that_is_refused_is_not_listed,
);
