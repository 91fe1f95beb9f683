use crate::support::models::{approval, bot_step, event, process, started_by, timer, user_task};
use crate::support::{MINUTE, World, assert_has, json, text};

async fn a_suspended_instance_stands_still_and_then_takes_what_it_missed_once(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let hear = event("intermediateCatchEvent", "hear", "signal", "go");
    let elements = [user_task("ask"), timer("nap", "PT1M"), bot_step("file"), hear].concat();
    let id =
        firm.launch(process("p", &elements, &["start ask", "start nap", "start file", "start hear"]), json!({})).await;
    let (path, run) = (format!("/api/a/instances/{id}"), bot.claim().await);
    assert_has(&firm.admin.patch(&format!("{path}/suspend"), json!({})).await.ok(), json!({"status": "SUSPENDED"}));

    bot.report(&run, "succeeded").await.ok();
    firm.admin.post("/api/a/signals", json!({"name": "go"})).await.is(202);
    let (complete, before) = (format!("{}/complete", firm.task_path(&id).await), firm.activities(&id).await);
    firm.admin.post(&complete, json!({})).await.fails(409, "instance_suspended");
    world.pass(5 * MINUTE).await;
    assert_eq!(firm.activities(&id).await, before);

    firm.admin.patch(&format!("{path}/activate"), json!({})).await.ok();
    world.pass(MINUTE).await;
    firm.admin.post(&complete, json!({})).await.ok();
    assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "variables": {"run": {"id": run}}}));
    firm.admin.patch(&format!("{path}/suspend"), json!({})).await.fails(409, "instance_ended");
}

async fn a_suspended_process_starts_in_no_way(world: &World) {
    let firm = world.firm().await;
    firm.deploy(started_by(approval(""), r#"<messageEventDefinition messageRef="m"/>"#)).await;
    firm.deploy(process("caller", r#"<callActivity id="call" calledElement="approval"/>"#, &["start call end"])).await;
    let set = async |verb| firm.admin.json("PUT", &format!("/api/a/definitions/approval/{verb}"), json!({})).await.ok();
    let start = async |key| firm.admin.post("/api/a/instances", json!({"definitionKey": key})).await;
    assert_eq!(set("suspend").await["suspended"], true);
    start("approval").await.fails(409, "definition_suspended");
    start("caller").await.fails(409, "definition_suspended");
    firm.admin.post("/api/a/messages", json!({"name": "m"})).await.fails(409, "definition_suspended");
    set("activate").await;
    start("caller").await.is(201);
}

async fn a_case_and_its_definition_cannot_be_suspended(world: &World) {
    let firm = world.firm().await;
    let case = r#"<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"><case id="c"><casePlanModel id="plan">
        <planItem id="item" definitionRef="ask"/><humanTask id="ask"/></casePlanModel></case></definitions>"#;
    let id = firm.start(&text(&firm.deploy(case).await["key"]), json!({})).await;
    for (method, path) in [("PUT", "definitions/c".to_owned()), ("PATCH", format!("instances/{id}"))] {
        for verb in ["suspend", "activate"] {
            firm.admin
                .json(method, &format!("/api/a/{path}/{verb}"), json!({}))
                .await
                .fails(400, "case_not_suspendable");
        }
    }
}

on_both_stores!(
    a_suspended_instance_stands_still_and_then_takes_what_it_missed_once,
    a_suspended_process_starts_in_no_way,
    a_case_and_its_definition_cannot_be_suspended,
);
