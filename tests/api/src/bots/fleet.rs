use super::{events, firm_and_agent};
use crate::support::{Firm, HOUR, SECOND, Value, World, assert_has, column, json};

async fn instances(firm: &Firm<'_>) -> Value {
    firm.admin.get("/api/a/bots/fiscal/instances?sort=firstSeen,asc").await.ok()["content"].take()
}

async fn an_instance_that_stops_is_told_offline_once_and_forgotten_after_a_month(world: &World) {
    let (mut firm, agent) = firm_and_agent(world).await;
    let poll = json!({"agent": {"instance_id": "w/1", "name": "Emissor", "host": "srv", "tasks": ["a", "b"]}});
    agent.poll(poll.clone()).await;
    agent.poll(json!({"instance": {"instance_id": "w2", "tasks": ["a"], "poll_interval_ms": 600_000}})).await;
    world.pass(89 * SECOND).await;
    assert_has(
        &instances(&firm).await,
        json!([{"instanceId": "w/1", "online": true, "name": "Emissor", "host": "srv"}, {"online": true}]),
    );
    for _ in 0..3 {
        world.pass(100 * SECOND).await;
    }
    assert_has(&events(&firm).await, json!([{"type": "bot.offline", "data": {"bot": "fiscal", "instanceId": "w/1"}}]));
    let tasks = json!([{"task": "a", "instances": 2, "instancesOnline": 1}, {"task": "b", "instances": 1, "instancesOnline": 0}]);
    assert_eq!(firm.admin.get("/api/a/bots/fiscal/tasks").await.ok(), tasks);
    agent.poll(poll).await;
    assert_eq!(column(&instances(&firm).await, "online"), json!([true, true]));
    world.pass(90 * SECOND).await;
    assert_eq!(events(&firm).await.as_array().unwrap().len(), 2);
    firm.pass(30 * 24 * HOUR).await;
    assert_eq!(column(&instances(&firm).await, "instanceId"), json!(["w2"]));
}

async fn a_busy_agent_stays_online_by_its_reports(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let run = firm.queue("fiscal", json!({})).await;
    agent.poll(json!({"instance": {"instance_id": "w1", "version": "4.2.0"}})).await;
    for _ in 0..12 {
        world.pass(25 * SECOND).await;
        agent.report(&run, "running").await.ok();
    }
    assert_eq!((column(&instances(&firm).await, "online"), events(&firm).await), (json!([true]), json!([])));
}

async fn the_machine_is_sampled_every_half_minute(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    for cpu in [json!(null), json!(1), json!(12.5), json!(2), json!("hot")] {
        agent.poll(json!({"instance": {"instance_id": "w1", "machine": {"cpu_percent": cpu, "mem_percent": 4.5, "os": "linux"}}})).await;
        world.clock.advance(15 * SECOND);
    }
    let series = firm.admin.get("/api/a/bots/fiscal/instances/w1/machine").await.ok();
    assert_eq!(column(&series, "cpuPercent"), json!([null, 12.5, null]));
    assert_eq!(
        series[1],
        json!({"at": "2027-01-15T08:00:30Z", "cpuPercent": 12.5, "memoryPercent": 4.5, "diskPercent": null})
    );
    assert_eq!(instances(&firm).await[0]["machine"]["os"], "linux");
}

on_both_stores!(
    an_instance_that_stops_is_told_offline_once_and_forgotten_after_a_month,
    a_busy_agent_stays_online_by_its_reports,
    the_machine_is_sampled_every_half_minute,
);
