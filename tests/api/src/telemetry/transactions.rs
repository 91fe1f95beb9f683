use super::{Scene, queue};
use crate::support::{HOUR, SECOND, Value, World, assert_has, column, json};

on_both_stores!(
    a_name_has_a_count_percentiles_and_a_failure_rate,
    performance_is_shown_by_the_hour_and_over_a_window,
    each_bot_has_its_own_names,
    a_sample_shows_its_steps_as_a_tree,
    circular_and_repeated_steps_appear_once_each,
    a_chain_of_two_hundred_spans_is_shown_whole,
);

impl Scene<'_> {
    /// One that begins `start` seconds into a transaction of ten, and lasts one.
    fn step(&self, id: &str, parent: &str, start: u32) -> Value {
        let start = self.now() - 10 * SECOND + start * SECOND;
        json!({"step_id": id, "parent_step_id": parent, "start_timestamp": start, "timestamp": start + SECOND})
    }

    async fn sample_of(&self, fields: Value) -> Value {
        self.send([self.transaction("run", 10_000, fields)]).await;
        self.get(&format!("{}/samples", self.first("transactions").await)).await[0].take()
    }
}

async fn a_name_has_a_count_percentiles_and_a_failure_rate(world: &World) {
    let scene = Scene::new(world).await;
    let statuses = ["ok", "warning", "cancelled", "error"].into_iter().cycle();
    let runs: Vec<_> = (1..=100)
        .zip(statuses)
        .map(|(n, status)| scene.transaction("run", n * 1_000, json!({"status": status})))
        .collect();
    for some in runs.chunks(30) {
        scene.send(some.to_vec()).await;
    }
    let found = scene.get(&scene.first("transactions").await).await;
    assert_has(&found, json!({"name": "run", "count": 100, "failures": 25, "failureRate": 0.25, "maxMs": 100_000}));
    for (field, exact) in [("p50Ms", 50_000), ("p95Ms", 95_000)] {
        assert!(found[field].as_u64().unwrap().abs_diff(exact) < exact / 100, "{found}");
    }
}

async fn performance_is_shown_by_the_hour_and_over_a_window(world: &World) {
    let mut scene = Scene::new(world).await;
    for (milliseconds, status, wait) in [(100, "ok", HOUR), (30, "error", 2 * HOUR), (20, "ok", SECOND)] {
        scene.send([scene.transaction("run", milliseconds, json!({"status": status}))]).await;
        scene.firm.pass(wait).await;
    }
    let path = scene.first("transactions").await;
    let hours = json!([{"count": 1, "p50Ms": 30, "failures": 1}, {"count": 0, "p50Ms": null, "failureRate": null}, {"p95Ms": 20}]);
    let total = json!({"count": 2, "p50Ms": 20, "p95Ms": 30, "failureRate": 0.5});
    assert_has(&scene.get(&format!("{path}/series?hours=3")).await, json!({"total": total, "hours": hours}));
    assert_has(&scene.get(&path).await, json!({"count": 3, "p95Ms": 100}));
    assert_eq!(column(&scene.get(&format!("{path}/samples")).await, "durationMs"), json!([20, 30, 100]));
}

async fn each_bot_has_its_own_names(world: &World) {
    let scene = Scene::new(world).await;
    queue(&scene.firm.bot("payroll").await, &[scene.transaction("run", 1, json!({}))]).await;
    scene.send(["run", "Login"].map(|name| scene.transaction(name, 2, json!({})))).await;
    assert_eq!(column(&scene.list("transactions").await, "count"), json!([1, 1, 1]));
    assert_has(&scene.list("transactions?bot=payroll").await, json!([{"name": "run", "maxMs": 1}]));
    assert_has(&scene.list("transactions?q=LOG").await, json!([{"name": "Login", "bot": "fiscal"}]));
}

async fn a_sample_shows_its_steps_as_a_tree(world: &World) {
    let scene = Scene::new(world).await;
    let steps = [("late", "login", 5), ("file", "unknown", 3), ("get", "login", 2), ("login", "unknown", 1)];
    let steps = steps.map(|(id, parent, start)| scene.step(id, parent, start));
    let tree = json!([
        {"id": "login", "depth": 0, "offsetMs": 1_000, "durationMs": 1_000},
        {"id": "get", "depth": 1}, {"id": "late", "depth": 1}, {"id": "file", "depth": 0},
    ]);
    let sample = scene.sample_of(json!({"steps": steps, "run_id": "run_1"})).await;
    assert_has(&sample, json!({"runId": "run_1", "durationMs": 10_000, "failed": false, "steps": tree}));
}

async fn circular_and_repeated_steps_appear_once_each(world: &World) {
    let scene = Scene::new(world).await;
    let steps = [("a", "b", 1), ("b", "a", 2), ("self", "self", 3), ("a", "b", 4)];
    let sample =
        scene.sample_of(json!({"steps": steps.map(|(id, parent, start)| scene.step(id, parent, start))})).await;
    assert_eq!(column(&sample["steps"], "id"), json!(["a", "b", "a", "self"]));
    assert_eq!(column(&sample["steps"], "depth"), json!([0, 1, 2, 0]));
}

async fn a_chain_of_two_hundred_spans_is_shown_whole(world: &World) {
    let scene = Scene::new(world).await;
    let span = |n: i32| {
        let (id, parent, now) = (n.to_string(), (n - 1).to_string(), scene.now());
        json!({"span_id": id, "parent_span_id": parent, "start_timestamp": now, "timestamp": now, "data": {"x": "x".repeat(2_000)}})
    };
    let sample = scene.sample_of(json!({"spans": Value::from_iter((0..200).rev().map(span))})).await;
    assert_eq!(column(&sample["steps"], "depth"), Value::from_iter(0..200));
    assert_eq!((&sample["truncated"], &sample["steps"][0]["data"]), (&json!(true), &Value::Null));
}
