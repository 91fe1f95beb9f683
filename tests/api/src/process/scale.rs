//! The sizes that an instance must reach. Their speed is in `tests/bench`.

use crate::support::models::{count, process, repeated, user_task};
use crate::support::{World, assert_has, json, text};

const ASYNC: &str = r#"flowable:async="true""#;

async fn ten_thousand_iterations_run_at_once_in_turn_and_as_jobs(world: &World) {
    let firm = world.firm().await;
    for (attributes, is_sequential) in [("", false), ("", true), (ASYNC, false)] {
        let model = process("p", &count("count", attributes, &repeated(10_000, is_sequential)), &["start count end"]);
        let id = firm.launch(model, json!({"n": 0})).await;
        world.settle().await;
        assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "variables": {"n": 10_000}}));
        assert_eq!(firm.activities(&id).await.as_array().unwrap().len(), 10_002);
    }
}

async fn a_thousand_tasks_are_open_in_one_instance_with_a_megabyte_variable(world: &World) {
    let firm = world.firm().await;
    let xml: String = (0..60_000).map(|number| format!("<n>{}</n>", number * 7_919_777_u64)).collect();
    assert!(xml.len() > 1 << 20);
    let enough = "<completionCondition>${nrOfCompletedInstances == 5}</completionCondition></multi";
    let task = format!(r#"<userTask id="check">{}</userTask>"#, repeated(1_000, false).replace("</multi", enough));
    let id =
        firm.launch(process("p", &(task + &user_task("next")), &["start check next end"]), json!({"xml": xml})).await;
    let oldest = firm.admin.get("/api/a/tasks?size=200&page=4").await.ok();
    assert_eq!(
        (oldest.as_array().unwrap().len(), firm.admin.get("/api/a/tasks?size=200&page=5").await.ok()),
        (200, json!([]))
    );
    for task in oldest.as_array().unwrap().iter().step_by(40) {
        firm.admin.post(&format!("/api/a/tasks/{}/complete", text(&task["id"])), json!({})).await.ok();
    }
    assert_eq!(firm.task_keys(&id).await, json!(["next"]));
    assert!(firm.instance(&id).await["variables"]["xml"] == xml);
}

async fn a_loop_of_a_hundred_thousand_steps_leaves_its_instance_small(world: &World) {
    let firm = world.firm().await;
    let elements = count("count", ASYNC, "") + &user_task("next");
    let id = firm
        .launch(process("p", &elements, &["start count count?n<100000", "count next?n>=100000"]), json!({"n": 0}))
        .await;
    world.settle().await;
    assert_eq!(
        (firm.task_keys(&id).await, &firm.instance(&id).await["variables"]),
        (json!(["next"]), &json!({"n": 100_000}))
    );
    let dump = world.dump().await;
    let record = dump.lines().find(|line| line.contains(":instance/")).unwrap();
    assert!(record.len() < 1_500, "{record}");
}

on_both_stores!(
    ten_thousand_iterations_run_at_once_in_turn_and_as_jobs,
    a_thousand_tasks_are_open_in_one_instance_with_a_megabyte_variable,
    a_loop_of_a_hundred_thousand_steps_leaves_its_instance_small,
);
