use crate::support::models::{count, extensions, process, retry_cycle, user_task};
use crate::support::{MINUTE, SECOND, World, assert_has, json, retry_path};

const ASYNC: &str = r#"flowable:async="true""#;

async fn an_async_step_runs_after_the_answer(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(process("p", &count("count", ASYNC, ""), &["start count end"]), json!({"n": 0})).await;
    assert_eq!(firm.awaited(&id).await, ["JOB:count"]);
    world.settle().await;
    assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "variables": {"n": 1}}));
}

async fn a_failing_job_is_tried_by_its_cycle_and_then_is_a_dead_letter(world: &World) {
    let firm = world.firm().await;
    for (cycle, attempts, pause) in [(String::new(), 3, 10 * SECOND), (retry_cycle("R${tries}/PT1M"), 2, MINUTE)] {
        let model = process("p", &count("count", ASYNC, &extensions(&cycle)), &["start count end"]);
        let id = firm.launch(model, json!({"tries": 2})).await;
        world.settle().await;
        for attempt in 1..attempts {
            world.pass(pause - SECOND).await;
            assert_has(&firm.failed_jobs().await, json!([{"attempts": attempt, "errorCode": "unknown_variable"}]));
            assert_eq!(firm.awaited(&id).await, ["JOB:count"]);
            world.pass(SECOND).await;
        }
        let jobs = firm.failed_jobs().await;
        assert_has(&jobs, json!([{"attempts": attempts, "retryAt": null}]));
        assert_eq!(firm.awaited(&id).await, [""; 0]);
        firm.trigger(&id, &jobs[0], json!({"n": 1})).await.ok();
        assert_eq!((firm.failed_jobs().await, &firm.instance(&id).await["variables"]["n"]), (json!([]), &json!(2)));
    }
}

async fn a_job_moved_to_the_dead_letters_is_tried_no_more(world: &World) {
    let firm = world.firm().await;
    firm.launch(process("p", &count("count", ASYNC, ""), &["start count end"]), json!({})).await;
    world.settle().await;
    firm.admin.post(&retry_path(&firm.failed_jobs().await).replace("retry", "deadletter"), json!({})).await.ok();
    world.pass(MINUTE).await;
    assert_has(&firm.failed_jobs().await, json!([{"attempts": 1, "retryAt": null}]));
}

async fn retrying_a_failed_gateway_without_mending_the_data_fails_again(world: &World) {
    let firm = world.firm().await;
    let elements = format!(r#"<exclusiveGateway id="choose" {ASYNC}/>{}"#, user_task("next"));
    let id = firm.launch(process("p", &elements, &["start choose next?ok end"]), json!({"ok": false})).await;
    world.settle().await;
    let jobs = firm.failed_jobs().await;
    assert!(firm.admin.post(&retry_path(&jobs), json!({})).await.fails(400, "no_outgoing_flow").contains("choose"));
    assert_eq!((firm.failed_jobs().await, firm.task_keys(&id).await), (jobs, json!([])));
}

async fn a_job_that_fails_keeps_the_work_of_those_before_and_beside_it(world: &World) {
    let firm = world.firm().await;
    let bad = format!(r#"<serviceTask id="bad" flowable:expression="${{missing}}" {ASYNC}/>"#);
    let elements = ["a", "b", "c", "d"].map(|id| count(id, ASYNC, "")).concat() + &bad;
    let id = firm.launch(process("p", &elements, &["start a bad", "start b c d"]), json!({"n": 0})).await;
    world.settle().await;
    assert_eq!(firm.instance(&id).await["variables"], json!({"n": 4}));
    assert_has(&firm.failed_jobs().await, json!([{"activityId": "bad", "attempts": 1}]));
}

on_both_stores!(
    an_async_step_runs_after_the_answer,
    a_failing_job_is_tried_by_its_cycle_and_then_is_a_dead_letter,
    a_job_moved_to_the_dead_letters_is_tried_no_more,
    retrying_a_failed_gateway_without_mending_the_data_fails_again,
    a_job_that_fails_keeps_the_work_of_those_before_and_beside_it,
);
