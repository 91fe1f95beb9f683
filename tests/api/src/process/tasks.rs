use futures_util::future::join_all;

use crate::support::models::{approval, fan_out, process, user_task};
use crate::support::{Answer, Client, World, assert_has, column, json, text};

async fn inbox_size(client: &Client, query: &str) -> usize {
    client.get(&format!("/api/a/tasks?{query}")).await.ok().as_array().unwrap().len()
}

fn statuses(answers: &[Answer]) -> Vec<u16> {
    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    statuses
}

async fn a_claim_race_has_one_winner_and_takes_the_task_from_other_inboxes(world: &World) {
    let firm = world.firm().await;
    let (ana, bia) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"));
    let id = firm
        .launch(approval(&format!(r#"flowable:candidateUsers="ANA@example.com, {}, {}""#, ana.id, bia.id)), json!({}))
        .await;
    let of_instance = format!("processInstanceId={id}");
    let sizes = async |client| {
        [inbox_size(client, "").await, inbox_size(client, &of_instance).await, inbox_size(client, "mine=true").await]
    };
    assert_eq!((sizes(&ana).await, sizes(&bia).await), ([1, 1, 0], [1, 1, 0]));
    let claim = format!("{}/claim", firm.task_path(&id).await);
    let answers = join_all([&ana, &bia].map(|person| person.post(&claim, json!({})))).await;
    assert_eq!(statuses(&answers), [200, 409]);
    let (winner, loser) = if answers[0].status == 200 { (&ana, &bia) } else { (&bia, &ana) };
    assert_eq!(winner.post(&claim, json!({})).await.ok()["assignee"], winner.id);
    assert_eq!((sizes(winner).await, sizes(loser).await, sizes(&firm.admin).await), ([1, 1, 1], [0, 0, 0], [1, 1, 0]));
}

async fn a_stranger_gets_404_and_the_starter_may_read_but_not_act(world: &World) {
    let firm = world.firm().await;
    let (ana, bia, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"), firm.hire("eva", "USER"));
    firm.deploy(approval(r#"flowable:assignee="${approver}" flowable:formKey="check""#)).await;
    let start = json!({"definitionKey": "approval", "variables": {"approver": bia.id}});
    let id = text(&ana.post("/api/a/instances", start).await.is(201)["id"]);
    let task = firm.task_path(&id).await;
    let shown = json!({"name": "Approve", "taskDefinitionKey": "approve", "processInstanceId": id, "assignee": bia.id, "formKey": "check", "formVersionId": null});
    assert_has(&ana.get(&task).await.ok(), shown.clone());
    assert_has(&bia.get("/api/a/tasks").await.ok(), json!([shown]));
    eva.get(&task).await.fails(404, "task_not_found");
    for action in [format!("{task}/claim"), format!("{task}/complete")] {
        eva.post(&action, json!({})).await.fails(404, "task_not_found");
        ana.post(&action, json!({})).await.fails(403, "task_not_yours");
    }
    bia.send("POST", &format!("{task}/complete"), "").await.ok();
    assert_has(
        &firm.activities(&id).await[1],
        json!({"activityId": "approve", "status": "COMPLETED", "completedBy": bia.id}),
    );
}

async fn a_task_completed_by_many_at_once_is_completed_once(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(process("two", &(user_task("a") + &user_task("b")), &["start a b end"]), json!({})).await;
    let complete = format!("{}/complete", firm.task_path(&id).await);
    let answers = join_all((0..5).map(|by| firm.admin.post(&complete, json!({"variables": {"by": by}})))).await;
    assert_eq!(statuses(&answers), [200, 404, 404, 404, 404]);
    assert_eq!(firm.task_keys(&id).await, json!(["b"]));
    assert_eq!(
        firm.instance(&id).await["variables"]["by"],
        answers.iter().position(|answer| answer.status == 200).unwrap()
    );
}

async fn parallel_tasks_completed_together_all_succeed_and_join_once(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(fan_out(8, user_task), json!({})).await;
    let paths: Vec<_> = firm
        .tasks(&id)
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(|task| format!("/api/a/tasks/{}/complete", text(&task["id"])))
        .collect();
    assert_eq!(statuses(&join_all(paths.iter().map(|path| firm.admin.post(path, json!({})))).await), [200; 8]);
    let activities = column(&firm.activities(&id).await, "activityId");
    assert_eq!(activities.as_array().unwrap().iter().filter(|id| *id == "end").count(), 1);
    assert_eq!(firm.instance(&id).await["status"], "COMPLETED");
}

async fn a_completion_that_the_model_refuses_changes_nothing(world: &World) {
    let firm = world.firm().await;
    let model =
        process("check", &(user_task("a") + r#"<exclusiveGateway id="gate"/>"#), &["start a gate end?approved"]);
    let id = firm.launch(model, json!({})).await;
    let complete = format!("{}/complete", firm.task_path(&id).await);
    for variables in
        [json!({"note": 1}), json!({"approved": true, "_secret": 1}), json!({"approved": true, "aiDecision": 1})]
    {
        firm.admin.post(&complete, json!({"variables": variables})).await.is(400);
    }
    assert_eq!((firm.instance(&id).await["variables"].take(), firm.task_keys(&id).await), (json!({}), json!(["a"])));
    assert_eq!(firm.complete(&id, json!({"approved": true})).await["status"], "COMPLETED");
}

async fn more_tasks_than_a_commit_holds_are_listed_in_windows(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(fan_out(250, user_task), json!({})).await;
    for (query, size) in [("", 100), ("size=999", 200), ("size=999&page=1", 50), ("page=3", 0)] {
        assert_eq!(inbox_size(&firm.admin, query).await, size);
        let of_instance = firm.admin.get(&format!("/api/a/tasks?processInstanceId={id}&{query}")).await.ok();
        assert_eq!(of_instance, firm.admin.get(&format!("/api/a/tasks?{query}")).await.ok());
    }
    firm.admin.delete(&format!("/api/a/instances/{id}")).await.is(204);
    assert_eq!(inbox_size(&firm.admin, "").await, 0);
}

on_both_stores!(
    a_claim_race_has_one_winner_and_takes_the_task_from_other_inboxes,
    a_stranger_gets_404_and_the_starter_may_read_but_not_act,
    a_task_completed_by_many_at_once_is_completed_once,
    parallel_tasks_completed_together_all_succeed_and_join_once,
    a_completion_that_the_model_refuses_changes_nothing,
    more_tasks_than_a_commit_holds_are_listed_in_windows,
);
