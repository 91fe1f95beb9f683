use super::{Scene, queue};
use crate::support::{HOUR, MINUTE, SECOND, Value, World, assert_has, column, json};

on_both_stores!(
    a_job_that_checks_in_on_time_is_never_missed,
    each_missed_slot_is_told_once,
    a_failed_check_in_is_told_once,
    a_job_that_begins_and_never_ends_times_out,
    check_ins_may_arrive_out_of_order,
    a_schedule_is_in_the_tenants_time_zone_until_it_names_one,
    after_downtime_a_monitor_waits_and_then_tells_one_miss,
    a_deleted_monitor_is_no_longer_watched,
);

fn every_five_minutes() -> Value {
    json!({"schedule": "*/5 * * * *"})
}

impl Scene<'_> {
    async fn history(&self) -> Value {
        column(&self.get(&format!("{}/check-ins", self.first("monitors").await)).await, "status")
    }

    /// Minute by minute, as the sweep sees them.
    async fn pass_minutes(&mut self, minutes: u32) {
        for _ in 1..minutes {
            self.world.pass(MINUTE).await;
        }
        self.firm.pass(MINUTE).await;
    }
}

async fn a_job_that_checks_in_on_time_is_never_missed(world: &World) {
    let mut scene = Scene::new(world).await;
    let start = scene.now();
    // At its slot, 59 s after the second, and 5 s before the third.
    for seconds in [359, 236, 120] {
        scene.send([scene.check_in("ok", every_five_minutes())]).await;
        scene.firm.pass(seconds * SECOND).await;
    }
    assert_has(
        &scene.list("monitors").await,
        json!([{"name": "backup", "status": "ok", "nextCheckIn": start + 15 * MINUTE}]),
    );
    assert_eq!(scene.list("events").await, json!([]));
}

async fn each_missed_slot_is_told_once(world: &World) {
    let mut scene = Scene::new(world).await;
    let start = scene.now();
    scene.send([scene.check_in("ok", json!({"schedule": "*/5 * * * *", "grace_seconds": 120}))]).await;
    scene.pass_minutes(6).await;
    assert_eq!(scene.told("check_in.missed").await, json!([]));
    scene.pass_minutes(7).await;
    let missed = |minutes| json!({"bot": "fiscal", "monitor": "backup", "due": start + minutes * MINUTE});
    assert_eq!(scene.told("check_in.missed").await, json!([missed(10), missed(5)]));
    assert_has(&scene.list("monitors").await, json!([{"status": "missed"}]));
    scene.send([scene.check_in("ok", json!({}))]).await;
    let kept = json!({"status": "ok", "graceSeconds": 120, "nextCheckIn": start + 15 * MINUTE});
    assert_has(&scene.list("monitors").await, json!([kept]));
    assert_eq!(scene.history().await, json!(["ok", "missed", "missed", "ok"]));
}

async fn a_failed_check_in_is_told_once(world: &World) {
    let mut scene = Scene::new(world).await;
    let failed = scene.check_in("error", json!({"duration_ms": 1_250.5}));
    for _ in 0..2 {
        scene.send([failed.clone()]).await;
        scene.firm.pass(HOUR).await;
    }
    assert_has(&scene.list("events").await, json!([{"type": "check_in.failed", "data": {"monitor": "backup"}}]));
    let path = scene.first("monitors").await;
    assert_has(&scene.get(&path).await, json!({"status": "error", "schedule": null, "nextCheckIn": null}));
    assert_has(&scene.get(&format!("{path}/check-ins")).await, json!([{"durationMs": 1_250}]));
}

async fn a_job_that_begins_and_never_ends_times_out(world: &World) {
    let mut scene = Scene::new(world).await;
    for (status, minutes) in [("in_progress", 2), ("ok", 5), ("in_progress", 8)] {
        scene.send([scene.check_in(status, json!({"max_runtime_seconds": 180}))]).await;
        scene.pass_minutes(minutes).await;
    }
    assert_eq!(scene.history().await, json!(["timed_out", "in_progress", "ok", "in_progress"]));
    assert_has(&scene.told("check_in.failed").await, json!([{"monitor": "backup"}]));
}

async fn check_ins_may_arrive_out_of_order(world: &World) {
    let mut scene = Scene::new(world).await;
    let began = json!({"timestamp": scene.now() - MINUTE, "schedule": "@yearly", "max_runtime_seconds": 60});
    for check_in in [("ok", json!({})), ("in_progress", began), ("in_progress", json!({}))] {
        scene.send([scene.check_in(check_in.0, check_in.1)]).await;
    }
    scene.pass_minutes(3).await;
    assert_has(
        &scene.list("monitors").await,
        json!([{"status": "ok", "schedule": "@yearly", "maxRuntimeSeconds": 60}]),
    );
}

async fn a_schedule_is_in_the_tenants_time_zone_until_it_names_one(world: &World) {
    let scene = Scene::new(world).await;
    for (timezone, next) in [(None, "2027-01-15T12:00:00Z"), (Some("America/Manaus"), "2027-01-15T13:00:00Z")] {
        scene.send([scene.check_in("ok", json!({"schedule": "0 9 * * *", "timezone": timezone}))]).await;
        assert_has(&scene.list("monitors").await, json!([{"nextCheckIn": next}]));
        world.pass(SECOND).await;
    }
}

async fn after_downtime_a_monitor_waits_and_then_tells_one_miss(world: &World) {
    let mut scene = Scene::new(world).await;
    let start = scene.now();
    scene
        .send(["backup", "alive"].map(|name| scene.check_in("ok", json!({"monitor": name, "schedule": "*/5 * * * *"}))))
        .await;
    scene.firm.pass(3 * HOUR).await;
    assert_eq!(scene.told("check_in.missed").await, json!([]));
    scene.send([scene.check_in("ok", json!({"monitor": "alive"}))]).await;
    scene.pass_minutes(3).await;
    assert_has(&scene.told("check_in.missed").await, json!([{"monitor": "backup", "due": start + 5 * MINUTE}]));
}

async fn a_deleted_monitor_is_no_longer_watched(world: &World) {
    let mut scene = Scene::new(world).await;
    let check_in = [scene.check_in("ok", every_five_minutes())];
    scene.send(check_in.clone()).await;
    let path = format!("/api/a/{}", scene.first("monitors").await);
    scene.firm.admin.delete(&path).await.is(204);
    queue(&scene.bot, &check_in).await;
    scene.pass_minutes(7).await;
    scene.firm.admin.get(&path).await.fails(404, "monitor_not_found");
    assert_eq!(scene.list("events").await, json!([]));
    scene.send([scene.check_in("ok", json!({}))]).await;
    assert_has(&scene.list("monitors?q=back").await, json!([{"schedule": null}]));
}
