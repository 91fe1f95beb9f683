use super::{events, firm_and_agent};
use crate::support::{HOUR, MINUTE, SECOND, Value, World, assert_has, column, json, text};

fn line(message: &str) -> Value {
    json!({"ts": "2026-07-23T14:30:01-03:00", "level": "info", "message": message})
}

fn sdk() -> Value {
    json!({"instance": {"instance_id": "w1", "version": "3.3.1"}})
}

async fn reports_add_logs_and_progress_and_the_server_times_the_run(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let id = firm.queue("fiscal", json!({})).await;
    let path = format!("/v1/tasks/runs/{id}");
    agent.report(&id, "running").await.fails(409, "invalid_transition");
    world.clock.advance(MINUTE);
    agent.claim().await;
    let many: Vec<_> = (0..100).map(|number| line(&number.to_string())).collect();
    let running = json!({"status": "running", "logs": many, "progress": {"current": 1, "total": 3}});
    assert_eq!(agent.patch(&path, running).await.ok(), json!({"ok": true}));
    assert_has(&firm.run(&id).await, json!({"status": "running", "progress": {"current": 1, "total": 3}}));
    world.clock.advance(7 * SECOND);
    let error = json!({"type": "TimeoutError", "message": "gateway não respondeu", "stack": "..."});
    agent
        .patch(&path, json!({"status": "failed", "error": error, "logs": [line("fim")], "result": {"cpf": "secret"}}))
        .await
        .ok();
    assert_has(
        &firm.run(&id).await,
        json!({"status": "failed", "error": error, "durationMs": 7_000, "progress": {"current": 1}}),
    );
    let page = firm.admin.get(&format!("/api/a/bot-runs/{id}/logs?size=99&page=1")).await.ok();
    assert_has(&page, json!({"totalElements": 101, "content": [line("99"), line("fim")]}));
    agent.report(&id, "succeeded").await.fails(409, "invalid_transition");
    assert_has(
        &events(&firm).await,
        json!([{"type": "run.failed", "data": {"bot": "fiscal", "runId": id, "message": error["message"]}}]),
    );
    assert!(!format!("{:?}", world.adapters.store.scan(None).await.unwrap().rows).contains("cpf"));
}

async fn a_bad_report_changes_nothing(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let id = firm.queue("fiscal", json!({})).await;
    agent.claim().await;
    let with_line = |change: Value| {
        let mut line = line("x");
        line.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        json!({"status": "succeeded", "logs": [line]})
    };
    let cases = [
        (json!({}), "status"),
        (json!({"status": "canceled"}), "status"),
        (json!({"status": "succeeded", "error": {"message": "x"}}), "error"),
        (json!({"status": "failed", "error": {"type": "x"}}), "error.message"),
        (json!({"status": "succeeded", "logs": vec![line("x"); 101]}), "logs"),
        (with_line(json!({"level": "loud"})), "logs[0].level"),
        (with_line(json!({"ts": "2026-07-23T14:30:01"})), "logs[0].ts"),
        (with_line(json!({"message": "ç".repeat(10_101)})), "logs[0].message"),
        (with_line(json!({"attachments": vec!["a".repeat(32); 5]})), "logs[0].attachments"),
    ];
    let path = format!("/v1/tasks/runs/{id}");
    for (report, field) in cases {
        assert_eq!(column(&agent.patch(&path, report).await.is(422)["details"], "field"), json!([field]));
    }
    agent.patch(&path, json!({"status": "running", "padding": "x".repeat(1 << 20)})).await.is(413);
    firm.bot("other").await.report(&id, "succeeded").await.fails(404, "run_not_found");
    agent.report("run_123", "succeeded").await.is(404);
    assert_eq!(firm.run(&id).await["status"], "claimed");
    agent.patch(&path, with_line(json!({"message": "ç".repeat(10_100)}))).await.ok();
}

async fn an_agent_learns_of_a_cancel_by_a_409_that_keeps_its_logs(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let (id, done) = (firm.queue("fiscal", json!({})).await, firm.queue("fiscal", json!({})).await);
    agent.poll(json!({"max": 2})).await;
    let cancel = async |id: &str| firm.admin.post(&format!("/api/a/bot-runs/{id}/cancel"), json!({})).await;
    assert_eq!(cancel(&id).await.ok(), cancel(&id).await.ok());
    agent.patch(&format!("/v1/runs/{id}"), json!({"status": "running", "logs": [line("last")]})).await.is(409);
    assert_eq!(firm.run(&id).await["status"], "canceled");
    assert_eq!(firm.admin.get(&format!("/api/a/bot-runs/{id}/logs")).await.ok()["content"], json!([line("last")]));
    agent.report(&done, "succeeded").await.ok();
    cancel(&done).await.fails(409, "run_ended");
}

async fn a_silent_run_fails_keeps_its_late_items_and_is_never_handed_out_again(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let id = firm.queue("fiscal", json!({"maxRetries": 3})).await;
    agent.poll(sdk()).await;
    for _ in 0..3 {
        world.pass(100 * SECOND).await;
        agent.report(&id, "running").await.ok();
    }
    world.pass(119 * SECOND).await;
    assert_eq!(firm.run(&id).await["status"], "running");
    world.pass(SECOND).await;
    assert_has(&firm.run(&id).await, json!({"status": "failed", "error": {"type": "AgentSilent"}}));
    agent
        .post(&format!("/v1/runs/{id}/items"), json!({"items": [{"id": "1", "seq": 0, "status": "succeeded"}]}))
        .await
        .ok();
    agent.report(&id, "succeeded").await.is(409);
    world.pass(5 * MINUTE).await;
    assert_eq!((firm.run(&id).await["itemsTotal"].take(), agent.poll(sdk()).await), (json!(1), json!([])));
}

async fn only_sdk_agents_are_expected_to_report_every_two_minutes(world: &World) {
    let (mut firm, agent) = firm_and_agent(world).await;
    let own_client =
        json!({"agent": {"instance_id": "a", "name": "Emissor", "version": "1.2.0", "host": "h", "tasks": []}});
    let sdk_1 = json!({"agent": {"instance_id": "b", "version": "1.2.0", "host": "h", "tasks": []}});
    let mut ids = Vec::new();
    for poll in [own_client, sdk_1] {
        firm.queue("fiscal", json!({})).await;
        ids.push(text(&agent.poll(poll).await[0]["id"]));
    }
    world.pass(2 * MINUTE).await;
    assert_eq!(
        [firm.run(&ids[0]).await["status"].take(), firm.run(&ids[1]).await["status"].take()],
        ["claimed", "failed"]
    );
    firm.pass(58 * MINUTE).await;
    assert_eq!(firm.run(&ids[0]).await["status"], "failed");
}

async fn after_downtime_an_agent_gets_one_more_window(world: &World) {
    let (mut firm, agent) = firm_and_agent(world).await;
    let id = firm.queue("fiscal", json!({})).await;
    agent.poll(sdk()).await;
    world.clock.advance(110 * SECOND);
    let restarted = World::server_on(world.adapters.clone()).await.unwrap();
    world.clock.advance(20 * SECOND);
    for wake in restarted.workers.due(world.clock.now(), 10).await.unwrap() {
        restarted.workers.run(&wake.key).await.unwrap();
    }
    assert_eq!(firm.run(&id).await["status"], "claimed");
    // No restart tells of this outage: only that the check comes so late.
    firm.pass(HOUR).await;
    assert_eq!(firm.run(&id).await["status"], "claimed");
    world.pass(2 * MINUTE).await;
    assert_eq!(firm.run(&id).await["status"], "failed");
}

on_both_stores!(
    reports_add_logs_and_progress_and_the_server_times_the_run,
    a_bad_report_changes_nothing,
    an_agent_learns_of_a_cancel_by_a_409_that_keeps_its_logs,
    a_silent_run_fails_keeps_its_late_items_and_is_never_handed_out_again,
    only_sdk_agents_are_expected_to_report_every_two_minutes,
    after_downtime_an_agent_gets_one_more_window,
);
