use super::{events, firm_and_agent};
use crate::support::{Firm, HOUR, MINUTE, Value, World, assert_has, column, json, text};

const SCHEDULES: &str = "/api/a/bots/fiscal/schedules";

async fn runs(firm: &Firm<'_>) -> Value {
    firm.admin.get("/api/a/bots/fiscal/runs").await.ok()["totalElements"].take()
}

async fn a_slot_queues_one_run_by_the_tenants_time(world: &World) {
    let (mut firm, agent) = firm_and_agent(world).await;
    let terms = json!({"cron": "0 9 * * 1-5", "run": {"task": "conciliar", "params": {"n": 1}}});
    let schedule = firm.admin.post(SCHEDULES, terms).await.is(201);
    assert_has(
        &schedule,
        json!({"timezone": "America/Sao_Paulo", "overlap": "skip", "nextRunAt": "2027-01-15T12:00:00Z"}),
    );
    let wake = world.wakes.0.lock().pop().unwrap();
    firm.pass(4 * HOUR).await;
    world.app.workers.run(&wake.key).await.unwrap();
    let claimed = agent.poll(json!({"max": 5})).await;
    assert_has(&claimed, json!([{"task": "conciliar", "params": {"n": 1}, "source": "schedule"}]));
    let monday = json!([{"nextRunAt": "2027-01-18T12:00:00Z", "lastRunId": claimed[0]["id"]}]);
    assert_has(&firm.admin.get(SCHEDULES).await.ok()["content"], monday);
    assert_eq!(events(&firm).await, json!([]));
}

async fn slots_missed_in_downtime_make_one_run(world: &World) {
    let (mut firm, _) = firm_and_agent(world).await;
    firm.admin.post(SCHEDULES, json!({"cron": "*/10 * * * *", "overlap": "queue"})).await.is(201);
    firm.pass(5 * HOUR + MINUTE).await;
    assert_eq!(runs(&firm).await, 1);
    assert_has(
        &events(&firm).await,
        json!([{"type": "schedule.missed", "data": {"reason": "downtime", "due": "2027-01-15T08:10:00Z"}}]),
    );
    world.pass(9 * MINUTE).await;
    assert_eq!(runs(&firm).await, 2);
}

async fn by_default_a_slot_is_skipped_while_the_last_run_or_its_retry_is_under_way(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    firm.admin.post(SCHEDULES, json!({"cron": "* * * * *", "run": {"maxRetries": 1}})).await.is(201);
    for (ending, total) in [("failed", 2), ("succeeded", 2)] {
        world.pass(MINUTE).await;
        agent.report(&agent.claim().await, ending).await.ok();
        assert_eq!(runs(&firm).await, total);
    }
    world.pass(MINUTE).await;
    assert_eq!(runs(&firm).await, 3);
    assert_has(
        &events(&firm).await,
        json!([{"type": "run.failed"}, {"type": "schedule.missed", "data": {"reason": "overlap"}}]),
    );
}

async fn an_edit_keeps_a_due_slot_and_a_disabled_or_deleted_schedule_makes_no_run(world: &World) {
    let (firm, _) = firm_and_agent(world).await;
    let terms = |enabled: bool| json!({"cron": "* * * * *", "overlap": "queue", "enabled": enabled});
    let path = format!("{SCHEDULES}/{}", text(&firm.admin.post(SCHEDULES, terms(true)).await.is(201)["id"]));
    world.clock.advance(MINUTE);
    firm.admin.json("PUT", &path, terms(true)).await.ok();
    world.settle().await;
    assert_eq!(firm.admin.json("PUT", &path, terms(false)).await.ok()["nextRunAt"], json!(null));
    world.pass(10 * MINUTE).await;
    firm.admin.json("PUT", &path, terms(true)).await.ok();
    world.settle().await;
    firm.admin.delete(&path).await.is(204);
    world.pass(10 * MINUTE).await;
    assert_eq!(runs(&firm).await, 1);
}

async fn bad_terms_are_refused_by_field(world: &World) {
    let (firm, _) = firm_and_agent(world).await;
    let cases = [
        (json!({"cron": "every day"}), "cron"),
        (json!({"cron": "@daily", "timezone": "Brasil"}), "timezone"),
        (json!({"cron": "@daily", "run": {"maxRetries": 21}}), "run.maxRetries"),
        (json!({"cron": "@daily", "run": {"deduplicationKey": "a"}}), "run"),
    ];
    for (terms, field) in cases {
        assert_eq!(column(&firm.admin.post(SCHEDULES, terms).await.is(400)["fieldErrors"], "field"), json!([field]));
    }
}

on_both_stores!(
    a_slot_queues_one_run_by_the_tenants_time,
    slots_missed_in_downtime_make_one_run,
    by_default_a_slot_is_skipped_while_the_last_run_or_its_retry_is_under_way,
    an_edit_keeps_a_due_slot_and_a_disabled_or_deleted_schedule_makes_no_run,
    bad_terms_are_refused_by_field,
);
