use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::join_all;

use super::firm_and_agent;
use crate::support::dynamo::Wire;
use crate::support::{MINUTE, SECOND, World, assert_has, column, json, text};

async fn a_secret_is_shown_once_and_stored_only_as_a_digest(world: &World) {
    let admin = world.firm().await.admin;
    let secret = text(&admin.post("/api/a/bots", json!({"key": "a", "name": "A"})).await.is(201)["secret"]);
    assert!(secret.len() == 67 && secret.strip_prefix("hb_").unwrap().bytes().all(|byte| byte.is_ascii_hexdigit()));
    admin.post("/api/a/bots", json!({"key": "a", "name": "B"})).await.fails(409, "bot_key_taken");
    assert!(admin.get("/api/a/bots/a").await.ok().get("secret").is_none());
    assert!(!format!("{:?}", world.adapters.store.scan(None).await.unwrap().rows).contains(&secret[3..]));
}

async fn a_rotated_or_disabled_secret_is_refused_here_at_once_and_elsewhere_within_a_minute(world: &World) {
    let (firm, old) = firm_and_agent(world).await;
    let elsewhere = old.at(World::server_on(world.adapters.clone()).await.unwrap().router);
    join_all([old.poll(json!({})), elsewhere.poll(json!({}))]).await;
    let new = old.with_token(&firm.admin.post("/api/a/bots/fiscal/secret", json!({})).await.ok()["secret"]);
    old.post("/v1/tasks/poll", json!({})).await.fails(401, "secret_invalid");
    world.clock.advance(MINUTE);
    elsewhere.post("/v1/tasks/poll", json!({})).await.fails(401, "secret_invalid");
    let change = async |body| firm.admin.patch("/api/a/bots/fiscal", body).await.ok();
    assert_has(
        &change(json!({"enabled": false, "silenceTimeoutSeconds": 9})).await,
        json!({"name": "fiscal", "enabled": false}),
    );
    let run = firm.queue("fiscal", json!({})).await;
    new.post("/v1/tasks/poll", json!({})).await.fails(401, "secret_invalid");
    assert_eq!(change(json!({"enabled": true})).await["silenceTimeoutSeconds"], 9);
    assert_eq!(change(json!({"silenceTimeoutSeconds": null})).await["silenceTimeoutSeconds"], json!(null));
    assert_eq!(new.claim().await, run);
}

async fn a_poll_hands_over_the_contracts_fields(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let id = firm.queue("fiscal", json!({"task": "emitir-nf", "params": {"competencia": "2026-07"}})).await;
    assert_eq!(firm.bot("other").await.poll(json!({})).await, json!([]));
    let expected = json!({"id": id, "task": "emitir-nf", "params": {"competencia": "2026-07"}, "form": null, "source": "hobots", "created_at": "2027-01-15T08:00:00Z"});
    assert_eq!(agent.send("POST", "/v1/runs/poll", "").await.ok(), json!({"runs": [expected]}));
    assert_has(
        &firm.run(&id).await,
        json!({"status": "claimed", "params": {"competencia": "2026-07"}, "durationMs": null}),
    );
    assert_eq!(agent.poll(json!({})).await, json!([]));
}

async fn runs_go_out_by_priority_then_age_and_only_to_polls_for_their_task(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    for (name, task, priority) in
        [("1", "z", 0), ("2", "a", 0), ("3", "a/b", -1), ("4", "z", 5), ("5", "a", 0), ("6", "m", 0)]
    {
        firm.queue("fiscal", json!({"task": task, "priority": priority, "params": {"name": name}})).await;
    }
    let names = async |poll| column(&column(&agent.poll(poll).await, "params"), "name");
    assert_eq!(names(json!({"tasks": []})).await, json!([]));
    assert_eq!(names(json!({"tasks": ["a"]})).await, json!(["2"]));
    assert_eq!(names(json!({"tasks": ["a", "z"], "max": 2})).await, json!(["4", "1"]));
    assert_eq!(names(json!({"agent": {"tasks": ["z"]}, "max": 5})).await, json!(["5", "6", "3"]));
}

async fn several_tasks_are_found_behind_a_backlog_of_others(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    join_all((0..50).map(|_| firm.queue("fiscal", json!({"task": "other"})))).await;
    let ids = [firm.queue("fiscal", json!({"task": "b"})).await, firm.queue("fiscal", json!({"task": "a"})).await];
    assert_eq!(column(&agent.poll(json!({"tasks": ["a", "b"], "max": 5})).await, "id"), json!(ids));
}

async fn two_hundred_simultaneous_polls_on_four_servers_give_each_run_to_one(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let mut queued = HashSet::new();
    for _ in 0..120 {
        queued.insert(firm.queue("fiscal", json!({})).await);
    }
    let servers = join_all((0..4).map(|_| World::server_on(world.adapters.clone()))).await;
    let poll = |number: usize| {
        let agent = agent.at(servers[number % 4].as_ref().unwrap().router.clone());
        tokio::spawn(async move { agent.poll(json!({"max": number % 2 + 1})).await })
    };
    for runs in join_all((0..200).map(poll)).await {
        for run in runs.unwrap().as_array().unwrap() {
            assert!(queued.remove(&text(&run["id"])), "{run} was handed out twice");
        }
    }
    assert_eq!(queued.len(), 0);
}

async fn an_agent_opens_a_run_of_its_own_that_is_never_queued(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let own = agent.post("/v1/tasks/runs", json!({"task": "watch", "instance": {"instance_id": "w1"}})).await.is(201);
    assert_has(&own, json!({"source": "agent", "params": {}, "form": null}));
    assert_has(
        &firm.run(&text(&own["id"])).await,
        json!({"status": "running", "task": "watch", "agentInstanceId": "w1"}),
    );
    assert_eq!(agent.poll(json!({})).await, json!([]));
}

async fn runs_are_listed_by_status_and_task(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let mut ids = Vec::new();
    for task in ["a", "b", "a", "a"] {
        ids.push(firm.queue("fiscal", json!({"task": task})).await);
    }
    agent.report(&agent.claim().await, "failed").await.ok();
    let list = async |query: &str| firm.admin.get(&format!("/api/a/bots/fiscal/runs?{query}")).await.ok();
    assert_eq!(column(&list("sort=createdAt,asc").await, "id"), json!(ids));
    assert_eq!(column(&list("status=failed").await, "id"), json!([ids[0]]));
    let first = list("task=a&size=2").await;
    assert_has(&first, json!({"totalElements": 3, "content": [{"id": ids[3]}, {"id": ids[2]}]}));
    for query in ["task=a&size=2&page=1".to_owned(), format!("task=a&after={}", text(&first["next"]))] {
        assert_eq!(column(&list(&query).await, "id"), json!([ids[0]]));
    }
}

on_both_stores!(
    a_secret_is_shown_once_and_stored_only_as_a_digest,
    a_rotated_or_disabled_secret_is_refused_here_at_once_and_elsewhere_within_a_minute,
    a_poll_hands_over_the_contracts_fields,
    runs_go_out_by_priority_then_age_and_only_to_polls_for_their_task,
    several_tasks_are_found_behind_a_backlog_of_others,
    two_hundred_simultaneous_polls_on_four_servers_give_each_run_to_one,
    an_agent_opens_a_run_of_its_own_that_is_never_queued,
    runs_are_listed_by_status_and_task,
);

#[tokio::test]
async fn a_poll_of_an_empty_queue_makes_one_query_and_one_more_for_a_named_instance() {
    let wire = Wire::new(0);
    let world = World::on(|_| Arc::new(wire.store())).await;
    let (_, agent) = firm_and_agent(&world).await;
    for (poll, calls) in
        [(json!({"tasks": ["a", "b"]}), 1), (json!({"instance": {"instance_id": "w1"}, "tasks": ["a", "b"]}), 2)]
    {
        agent.poll(poll.clone()).await;
        world.clock.advance(2 * SECOND);
        let before = wire.calls();
        agent.poll(poll).await;
        assert_eq!(wire.calls() - before, calls);
    }
}
