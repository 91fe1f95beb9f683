use crate::support::models::{approval, bot_step, discount, dmn, extensions, process};
use crate::support::{MINUTE, World, assert_has, column, json, retry_path, text};

const CLOSING: &str = include_str!("../../../../examples/closing.cmmn");

/// A case in which `first` runs at once, and is left when `exit`, another definition, makes this transition.
fn case(first: &str, exit: Option<(&str, &str)>) -> String {
    let (criterion, other) = exit.map_or_else(Default::default, |(definition, event)| {
        let part =
            format!("<planItemOnPart sourceRef='exitItem'><standardEvent>{event}</standardEvent></planItemOnPart>");
        let item = "<planItem id='exitItem' definitionRef='exit'/>";
        ("<exitCriterion sentryRef='s'/>", format!("{item}<sentry id='s'>{part}</sentry>{definition}"))
    });
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" xmlns:flowable="http://flowable.org/cmmn">
           <case id="matter"><casePlanModel id="plan"><planItem definitionRef="first">{criterion}</planItem>
           {other}{first}</casePlanModel></case></definitions>"#
    )
}

async fn a_case_is_deployed_started_listed_and_worked_to_its_end(world: &World) {
    let firm = world.firm().await;
    assert_has(&firm.deploy(CLOSING).await, json!({"key": "closing", "type": "CMMN", "version": 1}));
    assert_eq!(firm.admin.get("/api/a/definitions/closing").await.ok()["startFormKey"], "closing-start");
    firm.launch(approval(""), json!({})).await;
    let id = firm.start("closing", json!({"invoices": [7, 8]})).await;
    assert_eq!(column(&firm.admin.get("/api/a/instances?type=CMMN").await.ok()["content"], "id"), json!([id]));
    let items = firm.instance(&id).await["planItems"].take();
    assert_eq!(
        column(&items, "definitionId"),
        json!(["review", "reviewed", "sign", "withdraw", "ask", "check", "check"])
    );
    let states = ["active", "available", "available", "available", "enabled", "active", "active"];
    assert_eq!(column(&items, "state"), json!(states));
    assert_eq!(firm.awaited(&id).await, ["LISTENER:withdraw", "ENABLED:ask"]);
    assert_eq!(column(&firm.tasks(&id).await, "name"), json!(["Conferir a nota 8", "Conferir a nota 7"]));

    firm.trigger(&id, &firm.waits(&id).await[1], json!({})).await.ok();
    for _ in ["ask", "check", "check", "sign"] {
        firm.complete(&id, json!({})).await;
    }
    let ended = firm.instance(&id).await;
    assert_has(&ended, json!({"type": "CMMN", "status": "COMPLETED", "variables": {"reviewed": true}}));
    assert_eq!(ended["planItems"], json!([]));
    let types = ["stage", "humanTask", "humanTask", "humanTask", "milestone", "humanTask"];
    assert_eq!(column(&firm.activities(&id).await, "activityType"), json!(types));
    assert_eq!(column(&firm.admin.all("/api/a/history/instances").await.into(), "id"), json!([id]));
}

async fn a_case_that_is_withdrawn_or_cancelled_leaves_no_task(world: &World) {
    let firm = world.firm().await;
    let withdrawn = firm.launch(CLOSING, json!({"invoices": [1]})).await;
    firm.trigger(&withdrawn, &firm.waits(&withdrawn).await[0], json!({})).await.ok();
    let cancelled = firm.start("closing", json!({"invoices": [2]})).await;
    firm.admin.delete(&format!("/api/a/instances/{cancelled}")).await.is(204);
    let ended = firm.admin.all("/api/a/history/instances").await;
    assert_eq!(column(&ended.into(), "status"), json!(["CANCELLED", "CANCELLED"]));
    assert_eq!(firm.admin.get("/api/a/tasks").await.ok(), json!([]));
}

async fn a_key_stays_a_process_or_a_case(world: &World) {
    let firm = world.firm().await;
    firm.deploy(CLOSING).await;
    let impostor = process("closing", "", &["start end"]);
    let validation = firm.admin.upload("/api/a/definitions/validate", &impostor).await.ok();
    assert_eq!(
        (&validation["deployable"], &validation["findings"][0]["code"]),
        (&json!(false), &json!("key_of_another_kind"))
    );
    let refusal = firm.admin.upload("/api/a/definitions/deploy", impostor).await;
    assert!(refusal.fails(400, "model_not_deployable").contains("'closing' já é de uma definição CMMN"));
}

async fn a_timer_ends_a_plain_task(world: &World) {
    let firm = world.firm().await;
    let timer = "<timerEventListener id='exit'><timerExpression>PT1M</timerExpression></timerEventListener>";
    let id = firm.launch(case("<task id='first'/>", Some((timer, "occur"))), json!({})).await;
    assert_eq!(firm.awaited(&id).await, ["TIMER:exit", "TASK:first"]);
    world.pass(MINUTE).await;
    assert_eq!(column(&firm.activities(&id).await, "status"), json!(["CANCELLED", "COMPLETED"]));
}

async fn a_process_calls_a_case_that_calls_a_process(world: &World) {
    let firm = world.firm().await;
    let output = extensions("<flowable:out source='approved'/>");
    firm.deploy(approval("")).await;
    firm.deploy(case(&format!("<processTask id='first' processRef='approval'>{output}</processTask>"), None)).await;
    let call = format!(
        "<serviceTask id='call' flowable:type='case' flowable:caseDefinitionKey='matter'>{output}</serviceTask>"
    );
    let root = firm.launch(process("caller", &call, &["start call end"]), json!({})).await;
    let innermost = text(&firm.tasks(&root).await[0]["processInstanceId"]);
    let called = firm.instance(&text(&firm.instance(&innermost).await["parentId"])).await;
    assert_has(
        &called,
        json!({"type": "CMMN", "parentId": root, "planItems": [{"definitionId": "first", "state": "active"}]}),
    );
    firm.complete(&innermost, json!({"approved": true})).await;
    assert_has(&firm.instance(&root).await, json!({"status": "COMPLETED", "variables": {"approved": true}}));
}

async fn a_process_that_a_case_does_not_wait_for_starts_once_and_outlives_it(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval("")).await;
    let input = extensions("<flowable:in source='number'/>");
    let task = format!(
        "<processTask id='first' processRef='approval' isBlocking='false' flowable:idVariableName='child'>{input}</processTask>"
    );
    let id = firm.launch(case(&task, None), json!({"number": 7})).await;
    world.pass(MINUTE).await;
    let ended = firm.instance(&id).await;
    let child = text(&ended["variables"]["child"]);
    assert_eq!(ended["status"], "COMPLETED");
    assert_eq!(column(&firm.admin.all("/api/a/instances").await.into(), "id"), json!([child]));
    assert_eq!(firm.instance(&child).await["variables"], json!({"number": 7}));
}

async fn a_case_that_starts_itself_for_ever_is_stopped_by_a_failed_job(world: &World) {
    let firm = world.firm().await;
    firm.launch(case("<caseTask id='first' caseRef='matter' isBlocking='false'/>", None), json!({})).await;
    world.pass(MINUTE).await;
    assert_eq!(column(&firm.failed_jobs().await, "errorCode"), json!(["endless_loop"]));
}

async fn a_failed_run_is_retried_and_no_task_discards_its_result(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let step = bot_step("first").replace("serviceTask", "task");
    let id = firm.launch(case(&step, Some(("<humanTask id='exit'/>", "complete"))), json!({"number": 7})).await;
    bot.report(&bot.claim().await, "failed").await.ok();
    world.settle().await;
    firm.admin.post(&retry_path(&firm.failed_jobs().await), json!({})).await.ok();
    bot.report(&bot.claim().await, "succeeded").await.ok();
    let complete = format!("{}/complete", firm.task_path(&id).await);
    firm.admin.post(&complete, json!({})).await.fails(400, "run_result_pending");
    world.settle().await;
    firm.complete(&id, json!({})).await;
    assert_has(
        &firm.instance(&id).await,
        json!({"status": "COMPLETED", "variables": {"run": {"status": "succeeded"}}}),
    );
}

async fn a_human_task_has_its_form_its_draft_and_its_notification(world: &World) {
    let firm = world.firm().await;
    let ana = firm.clerk("ana").await;
    firm.deploy(case(r#"<humanTask id="first" flowable:candidateGroups="fiscal" flowable:formKey="check"/>"#, None))
        .await;
    firm.form("matter", "check", json!({"fields": [{"key": "ok", "type": "boolean", "required": true}]})).await;
    let id = firm.start("matter", json!({"number": 1})).await;
    world.settle().await;
    let task = text(&ana.get("/api/a/notifications").await.ok()["content"][0]["resource"]);
    ana.post(&format!("{task}/complete"), json!({})).await.fails(400, "required_fields");
    ana.post(&format!("{task}/variables"), json!({"variables": {"ok": true}})).await.ok();
    assert_eq!(ana.post(&format!("{task}/complete"), json!({})).await.ok()["status"], "COMPLETED");
    let provenance = ana.get(&format!("/api/a/instances/{id}/provenance")).await.ok();
    assert_eq!(column(&provenance, "channel"), json!(["START", "DRAFT"]));
}

async fn a_decision_task_sets_its_outputs_and_records_its_rules(world: &World) {
    let firm = world.firm().await;
    firm.admin.upload("/api/a/decisions", dmn(&discount("discount"))).await.is(201);
    let id =
        firm.launch(case("<decisionTask id='first' decisionRef='discount'/>", None), json!({"total": 2_000})).await;
    assert_eq!(firm.instance(&id).await["variables"]["amount"].as_f64(), Some(200.0));
    let decisions = firm.admin.get(&format!("/api/a/history/instances/{id}/decisions")).await.ok();
    assert_has(&decisions, json!([{"activityId": "first", "decisionKey": "discount"}]));
}

on_both_stores!(
    a_decision_task_sets_its_outputs_and_records_its_rules,
    a_human_task_has_its_form_its_draft_and_its_notification,
    a_case_is_deployed_started_listed_and_worked_to_its_end,
    a_case_that_is_withdrawn_or_cancelled_leaves_no_task,
    a_key_stays_a_process_or_a_case,
    a_timer_ends_a_plain_task,
    a_process_calls_a_case_that_calls_a_process,
    a_process_that_a_case_does_not_wait_for_starts_once_and_outlives_it,
    a_case_that_starts_itself_for_ever_is_stopped_by_a_failed_job,
    a_failed_run_is_retried_and_no_task_discards_its_result,
);
