use crate::support::models::{INVOICE, bot_step, fan_out, process, retry_cycle, timer_definition, user_task};
use crate::support::{MINUTE, SECOND, World, assert_has, column, json, retry_path, text};

fn filing() -> String {
    process("filing", &bot_step("file"), &["start file end"])
}

async fn a_person_approves_and_a_bot_files_the_invoice(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let id = firm.launch(INVOICE, json!({"number": "123", "amount": 1500, "private": 1})).await;
    assert_eq!(bot.poll(json!({})).await, json!([]));
    firm.complete(&id, json!({"approved": true})).await;
    let runs = bot.poll(json!({"tasks": ["file-invoice"]})).await;
    assert_eq!(runs[0]["params"], json!({"number": "123", "amount": 1500}));
    let run = text(&runs[0]["id"]);
    assert_has(&firm.waits(&id).await, json!([{"type": "BOT", "activityId": "file", "runId": run}]));
    let items: Vec<_> = (0..120)
        .map(|seq| json!({"id": seq.to_string(), "seq": seq, "status": "succeeded", "payload": {"n": seq}}))
        .collect();
    bot.post(&format!("/v1/tasks/runs/{run}/items"), json!({"items": items})).await.ok();
    bot.report(&run, "succeeded").await.ok();
    assert_eq!(column(&firm.waits(&id).await, "type"), json!(["JOB"]));
    world.settle().await;
    let result = json!({"id": run, "status": "succeeded", "itemsTotal": 120, "itemsSucceeded": 120, "itemsFailed": 0, "itemsOccurrence": 0, "items": items[..100]});
    assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "variables": {"run": result}}));
    assert_eq!(
        column(&firm.activities(&id).await, "activityId"),
        json!(["start", "approve", "decision", "file", "filed"])
    );
    assert_eq!(firm.run(&run).await["processInstanceId"], id);
}

async fn a_failed_run_is_caught_as_bot_failed(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let id = firm.launch(INVOICE, json!({"number": "1", "amount": 1})).await;
    firm.complete(&id, json!({"approved": true})).await;
    bot.report(&bot.claim().await, "failed").await.ok();
    world.settle().await;
    assert_eq!((firm.task_keys(&id).await, firm.failed_jobs().await), (json!(["fileByHand"]), json!([])));
    assert_eq!(firm.instance(&id).await["variables"]["run"]["status"], "failed");
}

async fn an_uncaught_failure_is_a_failed_job_whose_retry_makes_a_new_run(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let id = firm.launch(filing(), json!({"number": 7})).await;
    let first = bot.claim().await;
    bot.patch(&format!("/v1/runs/{first}"), json!({"status": "failed", "error": {"message": "portal down"}}))
        .await
        .ok();
    world.settle().await;
    let jobs = firm.failed_jobs().await;
    assert_has(
        &jobs,
        json!([{"processInstanceId": id, "activityId": "file", "runId": first, "errorCode": "bot_failed"}]),
    );
    assert!(text(&jobs[0]["errorMessage"]).contains("portal down"));
    assert_eq!(bot.poll(json!({})).await, json!([]));
    let retry = retry_path(&jobs);
    let (one, other) = tokio::join!(firm.admin.post(&retry, json!({})), firm.admin.post(&retry, json!({})));
    assert_eq!(one.status + other.status, 200 + 404);
    let runs = bot.poll(json!({"max": 5})).await;
    assert_has(&runs, json!([{"task": "file", "params": {"number": 7}}]));
    assert_ne!(runs[0]["id"], first);
    bot.report(&text(&runs[0]["id"]), "succeeded").await.ok();
    world.settle().await;
    assert_eq!(firm.instance(&id).await["status"], "COMPLETED");
}

async fn a_run_that_succeeded_is_not_repeated_when_the_next_condition_fails(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let elements =
        bot_step("file") + &user_task("mend") + r#"<exclusiveGateway id="gate"/><parallelGateway id="both"/>"#;
    let id = firm
        .launch(process("p", &elements, &["start both file gate end?ready", "both mend end"]), json!({"number": 1}))
        .await;
    bot.report(&bot.claim().await, "succeeded").await.ok();
    world.settle().await;
    let retry = retry_path(&firm.failed_jobs().await);
    firm.admin.post(&retry, json!({})).await.is(400);
    firm.complete(&id, json!({"ready": true})).await;
    assert_eq!(firm.admin.post(&retry, json!({})).await.ok()["status"], "COMPLETED");
    assert_eq!(firm.admin.get("/api/a/bots/fiscal/runs").await.ok()["totalElements"], 1);
}

async fn a_step_for_an_unknown_bot_waits_as_a_failed_job(world: &World) {
    let firm = world.firm().await;
    firm.launch(filing(), json!({"number": 1})).await;
    let jobs = firm.failed_jobs().await;
    assert_has(&jobs, json!([{"errorCode": "bot_not_found", "runId": null}]));
    firm.admin.post(&retry_path(&jobs), json!({})).await.fails(400, "bot_not_found");
    let bot = firm.bot("fiscal").await;
    firm.admin.post(&retry_path(&jobs), json!({})).await.ok();
    assert_has(&bot.poll(json!({})).await, json!([{"params": {"number": 1}}]));
}

async fn cancelling_the_instance_cancels_its_run_at_once(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let (claimed, queued) =
        (firm.launch(filing(), json!({"number": 1})).await, firm.start("filing", json!({"number": 2})).await);
    let run = bot.claim().await;
    for id in [claimed, queued] {
        firm.admin.delete(&format!("/api/a/instances/{id}")).await.is(204);
    }
    assert_eq!((firm.run(&run).await["status"].take(), bot.poll(json!({})).await), (json!("canceled"), json!([])));
    bot.report(&run, "running").await.fails(409, "invalid_transition");
}

async fn a_boundary_timer_cancels_the_run_that_it_interrupts(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let late = format!(
        r#"<boundaryEvent id="late" attachedToRef="file">{}</boundaryEvent>"#,
        timer_definition("timeDuration", "PT5M")
    );
    let id = firm
        .launch(process("p", &(bot_step("file") + &late), &["start file end", "late end"]), json!({"number": 1}))
        .await;
    let run = bot.claim().await;
    world.pass(5 * MINUTE).await;
    assert_eq!(
        (firm.instance(&id).await["status"].take(), firm.run(&run).await["status"].take()),
        (json!("COMPLETED"), json!("canceled"))
    );
}

async fn more_runs_than_a_commit_holds_are_all_queued_and_all_cancelled(world: &World) {
    let firm = world.firm().await;
    firm.bot("fiscal").await;
    let id = firm.launch(fan_out(35, bot_step), json!({"number": 1})).await;
    let statuses = async || column(&firm.admin.get("/api/a/bots/fiscal/runs?size=100").await.ok(), "status");
    world.settle().await;
    assert_eq!(
        (statuses().await, column(&firm.waits(&id).await, "type")),
        (json!(vec!["pending"; 35]), json!(vec!["BOT"; 35]))
    );
    firm.admin.delete(&format!("/api/a/instances/{id}")).await.is(204);
    world.settle().await;
    assert_eq!(statuses().await, json!(vec!["canceled"; 35]));
}

/// A bot step that starts over after five minutes, and is followed by a condition on `ready`.
fn filing_with_deadline() -> String {
    let timer = timer_definition("timeDuration", "PT5M");
    let late = format!(
        r#"<boundaryEvent id="late" attachedToRef="file">{timer}</boundaryEvent><exclusiveGateway id="gate"/>"#
    );
    process("p", &(bot_step("file") + &late), &["start file gate end?ready", "late file"])
}

async fn a_timer_that_beats_a_succeeded_runs_result_waits_for_it(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let id = firm.launch(filing_with_deadline(), json!({"number": 1, "ready": true})).await;
    let timer = world.wakes.0.lock().pop().unwrap();
    bot.report(&bot.claim().await, "succeeded").await.ok();
    world.clock.advance(5 * MINUTE);
    world.app.workers.run(&timer.key).await.unwrap();
    world.pass(MINUTE).await;
    assert_eq!((firm.instance(&id).await["status"].take(), bot.poll(json!({})).await), (json!("COMPLETED"), json!([])));
}

async fn a_timer_does_not_discard_a_result_that_a_failed_job_holds_and_a_trigger_keeps_it(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let id = firm.launch(filing_with_deadline(), json!({"number": 1})).await;
    bot.report(&bot.claim().await, "succeeded").await.ok();
    world.settle().await;
    world.pass(5 * MINUTE).await;
    let jobs = firm.failed_jobs().await;
    assert_has(&jobs, json!([{"activityId": "late", "errorCode": "run_result_pending"}, {"activityId": "file"}]));
    firm.admin.post(&retry_path(&jobs), json!({})).await.fails(400, "run_result_pending");
    let trigger = format!("/api/a/instances/{id}/waits/{}/trigger", text(&jobs[1]["id"]));
    firm.admin.post(&trigger, json!({"variables": {"ready": true}})).await.ok();
    assert_has(
        &firm.instance(&id).await,
        json!({"status": "COMPLETED", "variables": {"run": {"status": "succeeded"}}}),
    );
    assert_eq!((bot.poll(json!({})).await, firm.failed_jobs().await), (json!([]), json!([])));
}

async fn a_cancelled_run_is_not_retried_while_its_agent_works_nor_once_it_has_succeeded(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    firm.launch(filing(), json!({"number": 1})).await;
    let run = bot.claim().await;
    firm.admin.post(&format!("/api/a/bot-runs/{run}/cancel"), json!({})).await.ok();
    world.settle().await;
    let retry = retry_path(&firm.failed_jobs().await);
    firm.admin.post(&retry, json!({})).await.fails(409, "agent_at_work");
    bot.report(&run, "succeeded").await.is(409);
    firm.admin.post(&retry, json!({})).await.fails(409, "succeeded_late");
    assert_has(&firm.run(&run).await, json!({"status": "canceled", "succeededLate": true}));
    assert_eq!(column(&firm.admin.get(&format!("/api/a/bot-runs/{run}/logs")).await.ok(), "level"), json!(["error"]));
}

async fn a_step_that_would_open_too_many_tasks_is_a_failed_job(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let wide = fan_out(250, |id| format!(r#"<userTask id="{id}" flowable:candidateUsers="${{people}}"/>"#));
    let joined = bot_step("file") + r#"<sequenceFlow id="on" sourceRef="file" targetRef="split"/></process>"#;
    let model = wide.replace(r#"targetRef="split""#, r#"targetRef="file""#).replace("</process>", &joined);
    firm.launch(model, json!({"number": 1, "people": (0..100).map(|n| n.to_string()).collect::<Vec<_>>()})).await;
    bot.report(&bot.claim().await, "succeeded").await.ok();
    world.settle().await;
    assert_eq!(column(&firm.failed_jobs().await, "errorCode"), json!(["too_many_tasks"]));
}

async fn a_step_that_comes_round_again_waits_for_the_agent_that_it_gave_up(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let deadline = timer_definition("timeDuration", "PT1H");
    let elements =
        format!(r#"{}<boundaryEvent id="late" attachedToRef="file">{deadline}</boundaryEvent>"#, bot_step("file"));
    firm.deploy(process("again", &elements, &["start file end", "late file"])).await;
    for report in ["failed", "succeeded"] {
        let id = firm.start("again", json!({"number": 1})).await;
        let first = bot.claim().await;
        firm.trigger(&id, &firm.waits(&id).await[1], json!({})).await.ok();
        world.pass(6 * SECOND).await;
        assert_eq!(bot.poll(json!({})).await, json!([]));
        bot.report(&first, report).await;
        world.pass(6 * SECOND).await;
        if report == "succeeded" {
            assert_eq!(bot.poll(json!({})).await, json!([]));
            assert_has(&firm.failed_jobs().await, json!([{"errorCode": "succeeded_late", "retryAt": null}]));
        } else {
            assert_ne!(bot.claim().await, first);
        }
    }
}

async fn a_retry_cycle_repeats_a_failed_run_but_not_one_whose_work_may_be_done(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let step =
        bot_step("file").replace("<extensionElements>", &format!("<extensionElements>{}", retry_cycle("R3/PT10S")));
    firm.deploy(process("filing", &step, &["start file end"])).await;
    for (kind, attempts) in [("PortalDown", 3), ("TaskTimeout", 1)] {
        firm.start("filing", json!({"number": 1})).await;
        for _ in 0..attempts {
            let failure = json!({"status": "failed", "error": {"type": kind, "message": "no"}});
            bot.patch(&format!("/v1/runs/{}", bot.claim().await), failure).await.ok();
            world.settle().await;
            assert_eq!(bot.poll(json!({})).await, json!([]));
            world.pass(10 * SECOND).await;
        }
        assert_eq!(bot.poll(json!({})).await, json!([]));
        assert_has(&firm.failed_jobs().await[0], json!({"attempts": attempts, "retryAt": null}));
    }
}

async fn of_the_iterations_that_come_round_again_only_the_one_whose_work_was_done_is_stopped(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let each = r#"<multiInstanceLoopCharacteristics flowable:collection="all" flowable:elementVariable="number"/></serviceTask>"#;
    let recall =
        r#"<boundaryEvent id="recall" attachedToRef="file"><messageEventDefinition messageRef="m"/></boundaryEvent>"#;
    let elements = bot_step("file").replace("</serviceTask>", each) + recall;
    firm.launch(process("again", &elements, &["start file end", "recall file"]), json!({"all": ["A", "B"]})).await;
    let runs = bot.poll(json!({"max": 2})).await;
    firm.admin.post("/api/a/messages", json!({"name": "m"})).await.ok();
    for run in runs.as_array().unwrap() {
        bot.report(&text(&run["id"]), if run["params"]["number"] == "B" { "succeeded" } else { "failed" }).await;
    }
    world.pass(6 * SECOND).await;
    assert_has(&bot.poll(json!({"max": 2})).await, json!([{"params": {"number": "A"}}]));
    assert_has(&firm.failed_jobs().await, json!([{"errorCode": "succeeded_late"}]));
}

async fn a_run_that_succeeded_is_not_repeated_when_a_task_interrupts_its_step(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let redo = r#"<boundaryEvent id="redo" attachedToRef="file">
        <conditionalEventDefinition><condition>${again}</condition></conditionalEventDefinition></boundaryEvent>
        <serviceTask id="reset" flowable:expression="${false}" flowable:resultVariable="again"/>"#;
    let elements = bot_step("file") + redo + &user_task("ask");
    let id = firm.launch(process("p", &elements, &["start file end", "start ask", "redo reset file"]), json!({})).await;
    bot.report(&bot.claim().await, "succeeded").await.ok();
    let (path, again) = (format!("{}/complete", firm.task_path(&id).await), json!({"variables": {"again": true}}));
    firm.admin.post(&path, again.clone()).await.fails(400, "run_result_pending");
    world.settle().await;
    firm.admin.post(&path, again).await.ok();
    assert_eq!((bot.poll(json!({})).await, &firm.instance(&id).await["status"]), (json!([]), &json!("COMPLETED")));
}

async fn triggering_a_pending_retry_makes_the_new_run_now(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let step =
        bot_step("file").replace("<extensionElements>", &format!("<extensionElements>{}", retry_cycle("R3/PT1H")));
    let id = firm.launch(process("filing", &step, &["start file end"]), json!({})).await;
    bot.report(&bot.claim().await, "failed").await.ok();
    world.settle().await;
    firm.trigger(&id, &firm.waits(&id).await[0], json!({})).await.ok();
    assert_eq!(firm.awaited(&id).await, ["BOT:file"]);
}

on_both_stores!(
    of_the_iterations_that_come_round_again_only_the_one_whose_work_was_done_is_stopped,
    a_run_that_succeeded_is_not_repeated_when_a_task_interrupts_its_step,
    triggering_a_pending_retry_makes_the_new_run_now,
    a_step_that_comes_round_again_waits_for_the_agent_that_it_gave_up,
    a_retry_cycle_repeats_a_failed_run_but_not_one_whose_work_may_be_done,
    a_person_approves_and_a_bot_files_the_invoice,
    a_failed_run_is_caught_as_bot_failed,
    an_uncaught_failure_is_a_failed_job_whose_retry_makes_a_new_run,
    a_run_that_succeeded_is_not_repeated_when_the_next_condition_fails,
    a_step_for_an_unknown_bot_waits_as_a_failed_job,
    cancelling_the_instance_cancels_its_run_at_once,
    a_boundary_timer_cancels_the_run_that_it_interrupts,
    more_runs_than_a_commit_holds_are_all_queued_and_all_cancelled,
    a_timer_that_beats_a_succeeded_runs_result_waits_for_it,
    a_timer_does_not_discard_a_result_that_a_failed_job_holds_and_a_trigger_keeps_it,
    a_cancelled_run_is_not_retried_while_its_agent_works_nor_once_it_has_succeeded,
    a_step_that_would_open_too_many_tasks_is_a_failed_job,
);
