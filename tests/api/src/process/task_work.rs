//! Drafts, comments and provenance.

use super::assignment::told;
use crate::support::models::{approval, bot_step, process, user_task};
use crate::support::{World, assert_has, column, json, text};

async fn every_task_route_tells_a_stranger_from_a_reader(world: &World) {
    let firm = world.firm().await;
    let (starter, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("eva", "MODELER"));
    firm.deploy(approval(r#"flowable:candidateGroups="fiscal""#)).await;
    let id = text(&starter.post("/api/a/instances", json!({"definitionKey": "approval"})).await.is(201)["id"]);
    let task = firm.task_path(&id).await;
    for path in ["variables", "comments", "provenance", "attachments"].map(|part| format!("{task}/{part}")) {
        starter.get(&path).await.ok();
        eva.get(&path).await.fails(404, "task_not_found");
    }
    let acts = [
        ("unclaim", json!({})),
        ("delegate", json!({"userId": eva.id})),
        ("variables", json!({"variables": {}})),
        ("comments", json!({"message": "a"})),
    ];
    for (client, status) in [(&starter, 403), (&eva, 404)] {
        for (action, body) in &acts {
            client.post(&format!("{task}/{action}"), body.clone()).await.is(status);
        }
        client.upload(&format!("{task}/attachments"), "a").await.is(status);
    }
}

async fn a_draft_sets_variables_and_leaves_the_task_open(world: &World) {
    let firm = world.firm().await;
    let each = r#"<userTask id="a"><multiInstanceLoopCharacteristics flowable:collection="${notas}" flowable:elementVariable="nota"/></userTask>"#;
    let id = firm.launch(process("each", each, &["start a end"]), json!({"notas": [7, 8]})).await;
    let path = format!("{}/variables", firm.task_path(&id).await);
    for body in [json!({"variables": {"a": 1, "ai_score": 1}}), json!({"a": 1}), json!({"variables": {}, "a": 1})] {
        firm.admin.post(&path, body).await.is(400);
    }
    let saved = firm.admin.post(&path, json!({"variables": {"parecer": "ok", "nota": 9}})).await.ok();
    assert_has(&saved, json!({"parecer": "ok", "nota": 9, "notas": [7, 8]}));
    assert_eq!(firm.admin.get(&path).await.ok(), saved);
    assert_eq!(firm.instance(&id).await["variables"], json!({"parecer": "ok", "notas": [7, 8]}));
    assert_eq!(firm.task_keys(&id).await, json!(["a", "a"]));
}

async fn a_draft_cannot_set_off_a_condition_that_discards_a_finished_run(world: &World) {
    let firm = world.firm().await;
    let agent = firm.bot("fiscal").await;
    let watch = r#"<parallelGateway id="split"/><boundaryEvent id="stopped" attachedToRef="file">
        <conditionalEventDefinition><condition>${stop}</condition></conditionalEventDefinition></boundaryEvent>"#;
    let paths = ["start split file end", "split a end", "stopped end"];
    let model = process("p", &(bot_step("file") + &user_task("a") + watch), &paths);
    let id = firm.launch(model, json!({"number": 1, "stop": false})).await;
    agent.report(&agent.claim().await, "succeeded").await.ok();
    let (path, draft) = (format!("{}/variables", firm.task_path(&id).await), json!({"variables": {"stop": true}}));
    firm.admin.post(&path, draft.clone()).await.fails(400, "run_result_pending");
    world.settle().await;
    assert_eq!(firm.admin.post(&path, draft).await.ok()["run"]["status"], "succeeded");
}

async fn comments_are_told_to_the_others_and_outlive_their_task(world: &World) {
    let firm = world.firm().await;
    let (ana, bia, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"), firm.hire("eva", "USER"));
    firm.deploy(approval(r#"flowable:assignee="bia@example.com""#)).await;
    let id = text(&ana.post("/api/a/instances", json!({"definitionKey": "approval"})).await.is(201)["id"]);
    let path = format!("{}/comments", firm.task_path(&id).await);
    assert_eq!(told(world, &bia).await, json!(["TASK_ASSIGNED"]));
    for bad in [" ".to_owned(), "a".repeat(4_001)] {
        bia.post(&path, json!({"message": bad})).await.is(400);
    }
    assert_has(&bia.post(&path, json!({"message": "<b>Falta</b>"})).await.is(201), json!({"userId": bia.id}));
    assert_eq!((told(world, &ana).await, told(world, &bia).await), (json!(["TASK_COMMENTED"]), json!([])));
    firm.admin.post(&path, json!({"message": "Segue"})).await.is(201);
    assert_eq!(told(world, &bia).await, json!(["TASK_COMMENTED"]));
    firm.complete(&id, json!({})).await;
    for reader in [&ana, &bia] {
        assert_eq!(column(&reader.get(&path).await.ok(), "message"), json!(["<b>Falta</b>", "Segue"]));
    }
    eva.get(&path).await.fails(404, "task_not_found");
    bia.post(&path, json!({"message": "Tarde"})).await.fails(404, "task_not_found");

    let cancelled = firm.start("approval", json!({})).await;
    let path = format!("{}/comments", firm.task_path(&cancelled).await);
    bia.post(&path, json!({"message": "Duplicada"})).await.is(201);
    firm.admin.delete(&format!("/api/a/instances/{cancelled}")).await.is(204);
    assert_eq!(column(&firm.admin.get(&path).await.ok(), "message"), json!(["Duplicada"]));
    firm.admin.get(&format!("/api/a/tasks/{cancelled}-99/comments")).await.fails(404, "task_not_found");
}

async fn provenance_names_who_or_what_set_each_variable(world: &World) {
    let firm = world.firm().await;
    let (ana, key, agent) = (firm.hire("ana", "MANAGER").await, firm.key(json!({})).await, firm.bot("fiscal").await);
    let script = r#"<scriptTask id="sum" scriptFormat="javascript"><script>execution.setVariable("total", 2)</script></scriptTask>
        <receiveTask id="wait" messageRef="paid"/>"#;
    firm.deploy(process("p", &(user_task("a") + script + &bot_step("file")), &["start a sum file wait end"])).await;
    let start = json!({"definitionKey": "p", "variables": {"number": 1, "total": 0}});
    let id = text(&key.client.post("/api/a/instances", start).await.is(201)["id"]);
    let task = firm.task_path(&id).await;
    ana.post(&format!("{task}/variables"), json!({"variables": {"note": "a"}})).await.ok();
    let so_far = ana.get(&format!("{task}/provenance")).await.ok();
    assert_eq!(column(&so_far, "channel"), json!(["DRAFT", "START", "START"]));
    ana.post(&format!("{task}/complete"), json!({"variables": {"ok": true, "total": 1}})).await.ok();
    agent.report(&agent.claim().await, "succeeded").await.ok();
    world.settle().await;
    ana.post("/api/a/messages", json!({"name": "paid", "variables": {"paid": true}})).await.ok();
    let task_id = task.rsplit('/').next().unwrap();
    let expected = json!([
        {"variable": "note", "channel": "DRAFT", "userId": ana.id, "taskId": task_id},
        {"variable": "number", "channel": "START", "userId": null, "apiKeyId": key.id},
        {"variable": "ok", "channel": "TASK", "userId": ana.id, "apiKeyId": null, "activityId": "a", "taskId": task_id},
        {"variable": "paid", "channel": "EVENT", "userId": ana.id, "activityId": "wait"},
        {"variable": "run", "channel": "BOT", "userId": null, "activityId": "file"},
        {"variable": "total", "channel": "MODEL", "userId": null, "activityId": "sum"},
    ]);
    let path = format!("/api/a/instances/{id}/provenance");
    assert_has(&ana.get(&path).await.ok(), expected);
    assert_eq!(column(&ana.get(&format!("{path}?variable=total")).await.ok(), "channel"), json!(["START", "MODEL"]));
}

on_both_stores!(
    every_task_route_tells_a_stranger_from_a_reader,
    a_draft_sets_variables_and_leaves_the_task_open,
    a_draft_cannot_set_off_a_condition_that_discards_a_finished_run,
    comments_are_told_to_the_others_and_outlive_their_task,
    provenance_names_who_or_what_set_each_variable,
);
