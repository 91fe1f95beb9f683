//! The terms that a run may be queued on: keys, expiry, retries and aim.

use futures_util::future::join_all;

use super::{events, firm_and_agent};
use crate::support::models::{bot_step, process};
use crate::support::{Client, MINUTE, SECOND, Value, World, assert_has, column, json, text};

async fn claim_all(agent: &Client) -> Value {
    column(&agent.poll(json!({"max": 5, "instance": {"version": "4.2.0"}})).await, "id")
}

async fn runs_of_one_concurrency_key_go_out_one_at_a_time_by_priority(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let queue = async |key: &str, priority: i32| {
        firm.queue("fiscal", json!({"concurrencyKey": key, "priority": priority})).await
    };
    let (first, other, second, urgent) =
        (queue("a", 0).await, queue("b", 0).await, queue("a", 0).await, queue("a", 1).await);
    assert_eq!(claim_all(&agent).await, json!([urgent, other]));
    let late_and_urgent = queue("a", 9).await;
    assert_has(&firm.run(&first).await, json!({"status": "pending", "awaitingKey": true}));
    assert_eq!(claim_all(&agent).await, json!([]));
    let mut holder = urgent;
    for (ending, next) in [("succeeded", late_and_urgent), ("failed", first), ("succeeded", second)] {
        agent.report(&holder, ending).await.ok();
        assert_eq!(claim_all(&agent).await, json!([next]));
        holder = next;
    }
}

async fn racing_runs_of_one_key_never_overlap_and_none_is_left_waiting(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let queueing = join_all(
        (0..12).map(|priority| firm.queue("fiscal", json!({"concurrencyKey": "a", "priority": priority % 3}))),
    );
    let working = async {
        let mut done = 0;
        while done < 12 {
            let claimed = claim_all(&agent).await;
            if let Some(run) = claimed.get(0) {
                assert_eq!((claimed.get(1), claim_all(&agent).await), (None, json!([])));
                agent.report(&text(run), "succeeded").await.ok();
                done += 1;
            }
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(MINUTE, async { tokio::join!(queueing, working) }).await.unwrap();
}

async fn a_key_is_freed_by_silence_and_by_a_cancel_once_its_agent_has_heard(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let mut runs = Vec::new();
    for _ in 0..6 {
        runs.push(firm.queue("fiscal", json!({"concurrencyKey": "a"})).await);
    }
    let cancel = async |id: &str| firm.admin.post(&format!("/api/a/bot-runs/{id}/cancel"), json!({})).await.ok();
    cancel(&runs[1]).await;
    cancel(&runs[0]).await;
    assert_eq!(claim_all(&agent).await, json!([runs[2]]));
    world.pass(2 * MINUTE).await;
    assert_eq!(claim_all(&agent).await, json!([runs[3]]));
    cancel(&runs[3]).await;
    assert_eq!(claim_all(&agent).await, json!([]));
    agent.report(&runs[3], "running").await.is(409);
    assert_eq!(claim_all(&agent).await, json!([runs[4]]));
    cancel(&runs[4]).await;
    world.pass(2 * MINUTE).await;
    assert_eq!(
        (claim_all(&agent).await, firm.run(&runs[4]).await["status"].take()),
        (json!([runs[5]]), json!("canceled"))
    );
}

async fn one_deduplication_key_makes_one_run(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let queue = || firm.admin.post("/api/a/bots/fiscal/runs", json!({"deduplicationKey": "nf-1"}));
    let answers = join_all((0..6).map(|_| queue())).await;
    assert_eq!(answers.iter().map(|answer| answer.status).sum::<u16>(), 201 + 5 * 200);
    assert_eq!(claim_all(&agent).await, json!([answers[0].json["id"]]));
    agent.report(&text(&answers[0].json["id"]), "succeeded").await.ok();
    assert_has(&queue().await.ok(), json!({"id": answers[0].json["id"], "status": "succeeded"}));
    firm.admin.post("/api/a/bots/fiscal/runs", json!({"dedupKey": "nf-1"})).await.fails(400, "unknown_field");
}

async fn a_run_that_nobody_claims_in_time_expires(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let (claimed, left) = (json!({"expiresInSeconds": 30}), json!({"expiresInSeconds": 30, "concurrencyKey": "a"}));
    let (claimed, left) = (firm.queue("fiscal", claimed).await, firm.queue("fiscal", left).await);
    let behind = firm.queue("fiscal", json!({"concurrencyKey": "a"})).await;
    assert_eq!(agent.claim().await, claimed);
    world.clock.advance(30 * SECOND);
    assert_eq!(claim_all(&agent).await, json!([]));
    world.settle().await;
    assert_has(&firm.run(&left).await, json!({"status": "failed", "error": {"type": "Expired"}}));
    assert_eq!(
        (firm.run(&claimed).await["status"].take(), claim_all(&agent).await),
        (json!("claimed"), json!([behind]))
    );
}

async fn a_reported_failure_is_retried_as_a_new_run_after_its_pause(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let terms = json!({"task": "t", "params": {"n": 1}, "maxRetries": 1, "retryDelaySeconds": 10, "concurrencyKey": "a", "deduplicationKey": "d"});
    let first = firm.queue("fiscal", terms).await;
    agent.report(&agent.claim().await, "failed").await.ok();
    world.pass(9 * SECOND).await;
    assert_eq!(claim_all(&agent).await, json!([]));
    world.pass(SECOND).await;
    let second = firm.run(&first).await["retriedAs"].take();
    assert_has(&agent.poll(json!({})).await, json!([{"id": second, "task": "t", "params": {"n": 1}}]));
    agent.report(&text(&second), "failed").await.ok();
    world.pass(MINUTE).await;
    assert_has(&firm.run(&text(&second)).await, json!({"retryOf": first, "retriedAs": null, "retriesLeft": 0}));
    assert_eq!(claim_all(&agent).await, json!([]));
    assert_eq!(column(&column(&events(&firm).await, "data"), "retryRunId"), json!([second, null]));
}

async fn an_ended_run_is_run_again_once_and_a_steps_run_is_not(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let again = async |id: &str| firm.admin.post(&format!("/api/a/bot-runs/{id}/retry"), json!({})).await;
    let id = firm.queue("fiscal", json!({"params": {"n": 1}})).await;
    again(&id).await.fails(409, "run_not_ended");
    agent.report(&agent.claim().await, "failed").await.ok();
    let (one, other) = tokio::join!(again(&id), again(&id));
    assert_eq!(one.status + other.status, 201 + 409);
    assert_has(&agent.poll(json!({"max": 5})).await, json!([{"params": {"n": 1}}]));
    firm.launch(process("p", &bot_step("file"), &["start file end"]), json!({"number": 1})).await;
    let of_step = agent.claim().await;
    agent.report(&of_step, "failed").await.ok();
    again(&of_step).await.fails(409, "run_of_a_step");
}

async fn an_aimed_run_goes_only_to_its_instance(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let aimed = firm.queue("fiscal", json!({"instanceId": "w2", "task": "t"})).await;
    let poll = async |instance: &str| {
        column(&agent.poll(json!({"instance": {"instance_id": instance}, "tasks": ["t"], "max": 5})).await, "id")
    };
    assert_eq!((claim_all(&agent).await, poll("w1").await), (json!([]), json!([])));
    let open = firm.queue("fiscal", json!({"task": "t"})).await;
    assert_eq!(poll("w2").await, json!([aimed, open]));
}

async fn a_handler_that_was_cut_off_is_not_retried(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    for kind in ["TaskTimeout", "AgentTerminated"] {
        let id = firm.queue("fiscal", json!({"maxRetries": 1})).await;
        let report = json!({"status": "failed", "error": {"type": kind, "message": "cut off"}});
        agent.patch(&format!("/v1/runs/{}", agent.claim().await), report).await.ok();
        assert_has(&firm.run(&id).await, json!({"status": "failed", "retriedAs": null}));
    }
}

async fn a_run_aimed_at_an_absent_instance_lets_its_key_go_and_gets_it_back(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let aimed = firm.queue("fiscal", json!({"concurrencyKey": "a", "instanceId": "w2"})).await;
    let open = firm.queue("fiscal", json!({"concurrencyKey": "a"})).await;
    world.pass(2 * MINUTE).await;
    assert_eq!(claim_all(&agent).await, json!([open]));
    agent.report(&open, "succeeded").await.ok();
    world.pass(2 * MINUTE).await;
    assert_eq!(column(&agent.poll(json!({"instance": {"instance_id": "w2"}})).await, "id"), json!([aimed]));
}

on_both_stores!(
    runs_of_one_concurrency_key_go_out_one_at_a_time_by_priority,
    racing_runs_of_one_key_never_overlap_and_none_is_left_waiting,
    a_key_is_freed_by_silence_and_by_a_cancel_once_its_agent_has_heard,
    one_deduplication_key_makes_one_run,
    a_run_that_nobody_claims_in_time_expires,
    a_reported_failure_is_retried_as_a_new_run_after_its_pause,
    an_ended_run_is_run_again_once_and_a_steps_run_is_not,
    an_aimed_run_goes_only_to_its_instance,
    a_handler_that_was_cut_off_is_not_retried,
    a_run_aimed_at_an_absent_instance_lets_its_key_go_and_gets_it_back,
);
