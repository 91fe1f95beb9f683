use esteira_store::{retry, trail};

use super::{refresh, try_login};
use crate::support::models::approval;
use crate::support::{ADMIN_EMAIL, Client, Firm, MINUTE, PASSWORD, Value, World, assert_has, column, json, text};

const LOG: &str = "/api/a/audit-log";

async fn entries(client: &Client, path: &str) -> Vec<Value> {
    client.get(path).await.ok()["content"].as_array().unwrap().clone()
}

/// `METHOD /path` of each entry, newest first.
async fn requests(client: &Client, path: &str) -> Vec<String> {
    let line = |entry: &Value| format!("{} {}", text(&entry["request"]["method"]), text(&entry["request"]["path"]));
    entries(client, path).await.iter().map(line).collect()
}

async fn an_entry_names_the_actor_the_credential_and_the_record(world: &World) {
    let firm = world.firm().await;
    let (ana, key) = (firm.hire("ana", "MANAGER").await, firm.key(json!({})).await);
    firm.deploy(approval("")).await;
    let erp = key.client.from("192.0.2.7").with_header("x-request-id", "r-1");
    let instance = text(&erp.post("/api/a/instances", json!({"definitionKey": "approval"})).await.is(201)["id"]);
    let complete = format!("{}/complete", firm.task_path(&instance).await);
    ana.post(&complete, json!({"variables": {"salary": "confidential"}})).await.ok();
    let session = ana.get("/api/auth/me/session").await.ok()["id"].take();
    let found = json!(entries(&firm.admin, &format!("{LOG}?resource={instance}")).await);
    let completed = json!({
        "actor": {"id": ana.id, "name": "ana@example.com", "credential": "SESSION", "sessionId": session},
        "request": {"path": complete},
        "changes": [{"action": "CREATED", "kind": "completed-task"}, {"action": "UPDATED", "kind": "instance", "id": instance}],
    });
    let started = json!({
        "timestamp": "2027-01-15T08:00:00Z",
        "actor": {"id": key.id, "name": "ERP", "credential": "API_KEY"},
        "request": {"id": "r-1", "method": "POST", "path": "/api/a/instances", "ip": "192.0.2.7"},
        "changes": [{"action": "CREATED", "kind": "instance", "id": instance}],
    });
    assert_has(&found, json!([completed, started]));
    assert!(!found.to_string().contains("confidential"));
    assert_eq!(requests(&firm.admin, &format!("{LOG}?actorId={}", key.id)).await, ["POST /api/a/instances"]);
}

async fn what_changed_nothing_and_what_bots_report_leave_no_entry(world: &World) {
    let firm = world.firm().await;
    let (agent, _) = (firm.bot("fiscal").await, firm.queue("fiscal", json!({})).await);
    let before = entries(&firm.admin, LOG).await;
    firm.admin.post("/api/a/bots", json!({"key": "fiscal", "name": "A"})).await.is(409);
    firm.admin.upload("/api/a/definitions/validate", approval("")).await.ok();
    agent.report(&agent.claim().await, "succeeded").await.ok();
    world.settle().await;
    assert_eq!(entries(&firm.admin, LOG).await, before);
}

async fn a_tenant_sees_what_a_super_admin_did_to_it_and_nothing_of_other_tenants(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    other.bot("foreign").await;
    let ana = firm.hire("ana", "USER").await;
    firm.change(&ana, json!({"role": "ADMIN"})).await;
    let members = format!("POST /api/admin/tenants/{}/members", firm.id);
    let expected = [&format!("PATCH /api/a/members/{}", ana.membership), &members, "POST /api/auth/select-tenant"];
    assert_eq!(requests(&ana, LOG).await, expected);
    let details = column(&ana.get(LOG).await.ok(), "details");
    assert_eq!(details, json!([{"role": "ADMIN"}, {"role": "USER"}, null]));
}

async fn the_platforms_log_has_logins_and_accounts_but_no_secret(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    refresh(world, &try_login(world, "ana@example.com", PASSWORD).await.ok()).await.ok();
    let key = firm.admin.post("/api/a/api-keys", json!({"name": "A", "scopes": ["read"]})).await.is(201);
    let about_ana = entries(&firm.admin, &format!("/api/admin/audit-log?resource={}", ana.id)).await;
    let login = json!({"actor": {"id": ana.id, "credential": "PASSWORD"}, "request": {"path": "/api/auth/login"}});
    let made = json!({"actor": {"name": ADMIN_EMAIL}, "request": {"path": "/api/admin/users"}});
    assert_has(&json!(about_ana), json!([login, login, {"details": {"role": "USER"}}, made]));
    let everything = world.dump().await;
    assert!(!everything.contains(PASSWORD) && !everything.contains(&text(&key["key"])));
    assert!(!everything.contains("/api/auth/refresh"));
}

async fn the_log_is_paged_and_narrowed_by_time(world: &World) {
    let firm = world.firm().await;
    for bot in ["a", "b", "c", "d"] {
        world.clock.advance(MINUTE);
        firm.bot(bot).await;
    }
    let window = format!("{LOG}?from=2027-01-15T05:02:00-03:00&to=2027-01-15T08:04:00Z&size=2");
    let first = firm.admin.get(&window).await.ok();
    assert_eq!(column(&first, "timestamp"), json!(["2027-01-15T08:04:00Z", "2027-01-15T08:03:00Z"]));
    let after = format!("after={}", text(&first["next"]));
    let second = firm.admin.get(&format!("{window}&{after}")).await.ok();
    assert_eq!((column(&second, "timestamp"), second.get("next")), (json!(["2027-01-15T08:02:00Z"]), None));
    let counts = [("from=2027-01-16T00:00:00Z", 0), ("to=2027-01-15T08:01:00Z", 2), ("to=1900-01-01T00:00:00Z", 0)];
    for (query, count) in counts {
        assert_eq!(entries(&firm.admin, &format!("{LOG}?{query}&{after}")).await.len(), count, "{query}");
    }
    firm.admin.get(&format!("{LOG}?from=yesterday")).await.fails(400, "invalid_query");
}

async fn a_commit_with_no_room_left_still_gets_its_entry(world: &World) {
    let firm = world.firm().await;
    let db = world.storage.tenant(&firm);
    let request = trail::Request { id: "full".into(), method: "POST".into(), path: "/full".into(), ip: None };
    let commit = || {
        let mut tx = db.tx();
        // One record with its row and counter, its alert, and 96 more work rows.
        esteira_events::emit(&mut tx, esteira_events::Event::CheckInFailed { bot: "a".into(), monitor: "b".into() });
        for id in (0..96).map(|_| db.clock().new_id()) {
            let mail = esteira_outbound::mail::Mail { id, to: "a@b".into(), subject: "A".into(), text: "A".into() };
            esteira_outbound::mail::queue(&mut tx, mail);
        }
        tx.commit()
    };
    trail::during(request, retry(commit)).await.unwrap();
    assert_eq!(requests(&firm.admin, "/api/admin/audit-log?resource=/full").await, ["POST /full"]);
}

async fn a_session_that_a_reused_token_ends_is_logged_under_its_user(world: &World) {
    let (root, tokens) = (world.root().await, world.login(ADMIN_EMAIL).await);
    refresh(world, &tokens).await.ok();
    world.clock.advance(MINUTE);
    refresh(world, &tokens).await.fails(401, "session_ended");
    let ended = json!({"actor": {"name": ADMIN_EMAIL}, "changes": [{"action": "DELETED", "kind": "session"}]});
    assert_has(&json!(entries(&root, "/api/admin/audit-log?resource=refresh").await), json!([ended]));
}

on_both_stores!(
    a_session_that_a_reused_token_ends_is_logged_under_its_user,
    an_entry_names_the_actor_the_credential_and_the_record,
    what_changed_nothing_and_what_bots_report_leave_no_entry,
    a_tenant_sees_what_a_super_admin_did_to_it_and_nothing_of_other_tenants,
    the_platforms_log_has_logins_and_accounts_but_no_secret,
    the_log_is_paged_and_narrowed_by_time,
    a_commit_with_no_room_left_still_gets_its_entry,
);
