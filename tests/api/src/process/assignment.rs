use crate::support::models::{approval, fan_out};
use crate::support::{Client, Firm, Value, World, assert_has, column, json, text};

pub async fn told(world: &World, client: &Client) -> Value {
    world.settle().await;
    let notifications = client.get("/api/a/notifications").await.ok();
    for each in notifications["content"].as_array().unwrap() {
        client.delete(&format!("/api/a/notifications/{}", text(&each["id"]))).await.is(204);
    }
    column(&notifications, "type")
}

async fn holders(client: &Client, query: &str) -> Value {
    column(&client.get(&format!("/api/a/tasks?{query}")).await.ok(), "assignee")
}

async fn a_task_goes_from_its_group_to_one_member_and_back(world: &World) {
    let firm = world.firm().await;
    let (ana, bia, eva) = (firm.clerk("ana").await, firm.clerk("bia").await, firm.hire("eva", "USER").await);
    let model = approval(r#"flowable:candidateGroups="Fiscal" flowable:candidateUsers="ana@example.com""#);
    let task = firm.task_path(&firm.launch(model, json!({})).await).await;
    let offered = json!(["TASK_OFFERED"]);
    assert_eq!([told(world, &ana).await, told(world, &bia).await], [offered.clone(), offered.clone()]);
    assert_eq!((told(world, &eva).await, holders(&eva, "").await), (json!([]), json!([])));
    ana.post(&format!("{task}/claim"), json!({})).await.ok();
    assert_eq!((holders(&ana, "mine=true").await, holders(&bia, "").await), (json!([ana.id]), json!([])));
    for _ in 0..2 {
        assert_eq!(ana.post(&format!("{task}/unclaim"), json!({})).await.ok()["assignee"], json!(null));
    }
    assert_eq!((holders(&bia, "").await, told(world, &bia).await), (json!([null]), offered));
    firm.change(&bia, json!({"processRoles": []})).await;
    bia.get(&task).await.fails(404, "task_not_found");
}

async fn a_task_given_back_to_nobody_is_told_to_the_managers(world: &World) {
    let firm = world.firm().await;
    let (ana, boss) = (firm.hire("ana", "USER").await, firm.hire("boss", "MANAGER").await);
    let task = firm.task_path(&firm.launch(approval(r#"flowable:assignee="ANA@example.com""#), json!({})).await).await;
    assert_eq!((told(world, &ana).await, told(world, &boss).await), (json!(["TASK_ASSIGNED"]), json!([])));
    ana.post(&format!("{task}/unclaim"), json!({})).await.ok();
    assert_eq!((told(world, &boss).await, holders(&boss, "").await), (json!(["TASK_OFFERED"]), json!([null])));
}

async fn whoever_delegates_may_follow_the_task_and_take_it_back(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    let (ana, bia, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"), firm.hire("eva", "USER"));
    let task = firm.task_path(&firm.launch(approval(r#"flowable:assignee="ana@example.com""#), json!({})).await).await;
    let delegate = async |by: &Client, to: &str| by.post(&format!("{task}/delegate"), json!({"userId": to})).await;
    for nobody in [&other.hire("stranger", "USER").await.id, "nobody@example.com", &firm.key(json!({})).await.id] {
        assert!(delegate(&ana, nobody).await.fails(400, "validation_failed").contains("userId"));
    }
    assert_has(&delegate(&ana, "Bia@example.com").await.ok(), json!({"assignee": bia.id, "owner": ana.id}));
    assert_eq!(told(world, &bia).await, json!(["TASK_DELEGATED"]));
    assert_has(&delegate(&bia, &eva.id).await.ok(), json!({"assignee": eva.id, "owner": ana.id}));
    bia.get(&task).await.fails(404, "task_not_found");
    ana.get(&task).await.ok();
    ana.post(&format!("{task}/complete"), json!({})).await.fails(403, "task_not_yours");
    assert_eq!((holders(&ana, "").await, holders(&ana, "delegated=true").await), (json!([]), json!([eva.id])));
    assert_has(&delegate(&ana, &ana.id).await.ok(), json!({"assignee": ana.id, "owner": null}));
    delegate(&ana, &bia.id).await.ok();
    assert_eq!(bia.post(&format!("{task}/complete"), json!({})).await.ok()["status"], "COMPLETED");
    assert_has(&ana.get("/api/a/tasks/completed").await.ok(), json!([{"completedBy": bia.id, "owner": ana.id}]));
}

async fn a_manager_changes_one_task(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    let task = firm.task_path(&firm.launch(approval(""), json!({})).await).await;
    let change = json!({"assignee": ana.id, "dueDate": "2027-01-01T00:00:00Z", "priority": 80});
    firm.admin.patch(&task, json!({"assignee": "nobody", "priority": 1})).await.is(400);
    assert_eq!(firm.admin.patch(&task, json!({})).await.ok()["priority"], 50);
    assert_has(&firm.admin.patch(&task, change.clone()).await.ok(), change.clone());
    assert_has(&ana.get("/api/a/tasks?overdue=true").await.ok(), json!([change]));
    assert_eq!(told(world, &ana).await, json!(["TASK_ASSIGNED"]));
    assert_has(
        &firm.admin.patch(&task, json!({"dueDate": null})).await.ok(),
        json!({"assignee": ana.id, "priority": 80}),
    );
    assert_eq!(holders(&ana, "overdue=true").await, json!([]));
}

async fn many_tasks_make_one_notice_and_are_handed_over_when_their_person_leaves(world: &World) {
    let firm = world.firm().await;
    let (ana, bia) = tokio::join!(firm.hire("ana", "USER"), firm.hire("bia", "USER"));
    let task = |id: &str| format!(r#"<userTask id="{id}" flowable:assignee="ana@example.com"/>"#);
    firm.launch(fan_out(101, task), json!({})).await;
    firm.launch(approval(&format!(r#"flowable:assignee="{}""#, ana.id)), json!({})).await;
    world.settle().await;
    let titles = column(&ana.get("/api/a/notifications").await.ok(), "title");
    assert_eq!(titles.as_array().unwrap().len(), 2);
    assert!(titles.as_array().unwrap().contains(&json!("101 tarefas atribuídas a você")), "{titles}");
    firm.admin.post("/api/a/tasks/reassign", json!({"from": "ana@example.com", "to": ana.id})).await.is(400);
    firm.admin.delete(&format!("/api/a/members/{}", ana.membership)).await.is(204);
    for expected in [json!({"reassigned": 100, "more": true}), json!({"reassigned": 2, "more": false})] {
        assert_eq!(
            firm.admin.post("/api/a/tasks/reassign", json!({"from": ana.id, "to": bia.id})).await.ok(),
            expected
        );
    }
    assert_eq!(holders(&firm.admin, "size=200&assignee=bia@example.com").await, json!(vec![&bia.id; 102]));
    assert_eq!(told(world, &bia).await, json!(["TASK_ASSIGNED", "TASK_ASSIGNED"]));
}

on_both_stores!(
    a_task_goes_from_its_group_to_one_member_and_back,
    a_task_given_back_to_nobody_is_told_to_the_managers,
    whoever_delegates_may_follow_the_task_and_take_it_back,
    a_manager_changes_one_task,
    many_tasks_make_one_notice_and_are_handed_over_when_their_person_leaves,
);
