use crate::support::models::{process, timer, timer_definition, user_task};
use crate::support::{MINUTE, SECOND, World, assert_has, column, json, text};

fn with_boundary(attributes: &str, definition: String) -> String {
    let boundary =
        format!(r#"<boundaryEvent id="late" attachedToRef="approve" {attributes}>{definition}</boundaryEvent>"#);
    process("p", &(user_task("approve") + &user_task("remind") + &boundary), &["start approve end", "late remind end"])
}

async fn a_timer_fires_when_it_is_due_and_not_before(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(process("p", &timer("nap", "PT10M"), &["start nap end"]), json!({})).await;
    assert_has(
        &firm.waits(&id).await,
        json!([{"type": "TIMER", "activityId": "nap", "dueDate": "2027-01-15T08:10:00Z"}]),
    );
    world.pass(10 * MINUTE - SECOND).await;
    assert_eq!(firm.instance(&id).await["status"], "RUNNING");
    world.pass(SECOND).await;
    assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "endTime": "2027-01-15T08:10:00Z"}));
}

async fn a_date_with_no_offset_is_in_the_tenants_zone(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(with_boundary("", timer_definition("timeDate", "2027-01-20T09:00:00")), json!({})).await;
    assert_eq!(firm.waits(&id).await[0]["dueDate"], "2027-01-20T12:00:00Z");
}

async fn completing_a_task_calls_off_its_timer_and_a_late_wake_up_does_nothing(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(with_boundary("", timer_definition("timeDuration", "PT1M")), json!({})).await;
    let wake = world.wakes.0.lock().pop().unwrap();
    firm.complete(&id, json!({})).await;
    world.clock.advance(MINUTE);
    world.app.workers.run(&wake.key).await.unwrap();
    assert_eq!(column(&firm.activities(&id).await, "activityId"), json!(["start", "approve", "end"]));
}

async fn a_triggered_cycle_arms_again_under_a_new_id(world: &World) {
    let firm = world.firm().await;
    let id = firm
        .launch(with_boundary(r#"cancelActivity="false""#, timer_definition("timeCycle", "R2/PT10M")), json!({}))
        .await;
    let trigger = format!("/api/a/instances/{id}/waits/{}/trigger", text(&firm.waits(&id).await[0]["id"]));
    firm.admin.post(&trigger, json!({"variables": {"urgent": true}})).await.ok();
    firm.admin.post(&trigger, json!({})).await.fails(404, "wait_not_found");
    world.pass(30 * MINUTE).await;
    assert_eq!((firm.task_keys(&id).await, firm.waits(&id).await), (json!(["remind", "remind", "approve"]), json!([])));
    assert_eq!(firm.instance(&id).await["variables"], json!({"urgent": true}));
}

async fn a_failure_after_a_timer_is_a_job_that_fails_again_until_the_data_is_mended(world: &World) {
    let firm = world.firm().await;
    let elements =
        timer("nap", "PT1M") + &user_task("mend") + r#"<exclusiveGateway id="gate"/><parallelGateway id="both"/>"#;
    let id = firm.launch(process("p", &elements, &["start both nap gate end?ready", "both mend end"]), json!({})).await;
    world.pass(MINUTE).await;
    let jobs = firm.admin.get("/api/a/instances/failed-jobs").await.ok();
    assert_has(&jobs, json!([{"processInstanceId": id, "activityId": "nap"}]));
    assert_eq!(firm.waits(&id).await, json!([]));
    let retry = format!("/api/a/instances/failed-jobs/{}/retry", text(&jobs[0]["id"]));
    assert_eq!(firm.admin.post(&retry, json!({})).await.is(400)["message"], jobs[0]["errorMessage"]);
    assert!(text(&jobs[0]["errorMessage"]).contains("ready"));
    firm.complete(&id, json!({"ready": true})).await;
    assert_eq!(firm.admin.post(&retry, json!({})).await.ok()["status"], "COMPLETED");
    firm.admin.post(&retry, json!({})).await.fails(404, "job_not_found");
}

on_both_stores!(
    a_timer_fires_when_it_is_due_and_not_before,
    a_date_with_no_offset_is_in_the_tenants_zone,
    completing_a_task_calls_off_its_timer_and_a_late_wake_up_does_nothing,
    a_triggered_cycle_arms_again_under_a_new_id,
    a_failure_after_a_timer_is_a_job_that_fails_again_until_the_data_is_mended,
);
