//! Messages, signals and start timers.

use futures_util::future::join_all;

use crate::support::models::{approval, count, event, process, repeated, started_by, timer_definition, user_task};
use crate::support::{Answer, Firm, HOUR, SECOND, Value, World, assert_has, column, json, retry_path, text};

const CATCH: &str = "intermediateCatchEvent";
const THROW: &str = "intermediateThrowEvent";

fn awaiting(kind: &str, name: &str) -> String {
    process("awaiting", &(event(CATCH, "hear", kind, name) + &user_task("next")), &["start hear next end"])
}

async fn start_keyed(firm: &Firm<'_>, key: &str, business_key: &str) -> String {
    let start = json!({"definitionKey": key, "businessKey": business_key});
    text(&firm.admin.post("/api/a/instances", start).await.is(201)["id"])
}

async fn send(firm: &Firm<'_>, message: Value) -> Answer {
    firm.admin.post("/api/a/messages", message).await
}

async fn signal(firm: &Firm<'_>, name: &str, variables: Value) {
    firm.admin.post("/api/a/signals", json!({"name": name, "variables": variables})).await.is(202);
}

async fn running(firm: &Firm<'_>) -> usize {
    firm.admin.all("/api/a/instances").await.len()
}

async fn a_message_resumes_exactly_one_instance(world: &World) {
    let firm = world.firm().await;
    firm.deploy(awaiting("message", "paid")).await;
    let (one, other) = (start_keyed(&firm, "awaiting", "1").await, start_keyed(&firm, "awaiting", "2").await);
    assert_has(&firm.waits(&one).await, json!([{"type": "MESSAGE", "activityId": "hear", "eventName": "paid"}]));
    send(&firm, json!({"name": "paid"})).await.fails(409, "message_ambiguous");
    send(&firm, json!({"name": "paid", "businessKey": "3"})).await.fails(404, "message_not_awaited");
    send(&firm, json!({"name": "paid", "variables": {"tenantId": 1}})).await.fails(400, "validation_failed");

    let message = json!({"name": "paid", "businessKey": "2", "variables": {"amount": 5}});
    let mut answers = join_all([(); 4].map(|()| send(&firm, message.clone()))).await;
    answers.sort_by_key(|answer| answer.status);
    assert_eq!(answers.iter().map(|answer| answer.status).collect::<Vec<_>>(), [200, 404, 404, 404]);
    assert_eq!(answers[0].json, json!({"instanceId": other}));
    assert_eq!(firm.instance(&other).await["variables"], json!({"amount": 5}));
    assert_eq!(send(&firm, json!({"name": "paid"})).await.ok(), json!({"instanceId": one}));
}

async fn a_message_starts_one_process_and_once_for_an_idempotency_key(world: &World) {
    let firm = world.firm().await;
    let model = started_by(approval(""), r#"<messageEventDefinition messageRef="arrived"/>"#);
    firm.deploy(&model).await;
    let rival = firm.admin.upload("/api/a/definitions/deploy", model.replace(r#""approval""#, r#""rival""#)).await;
    assert!(rival.fails(400, "model_not_deployable").contains("approval"));

    let (sender, message) =
        (firm.admin.with_header("idempotency-key", "k"), json!({"name": "arrived", "businessKey": "7"}));
    let answers = join_all([(); 3].map(|()| sender.post("/api/a/messages", message.clone()))).await;
    let id = text(&answers[0].json["instanceId"]);
    assert!(answers.iter().all(|answer| answer.json["instanceId"] == id));
    assert_eq!((running(&firm).await, &firm.instance(&id).await["businessKey"]), (1, &json!("7")));

    firm.deploy(approval("")).await;
    send(&firm, message).await.fails(404, "message_not_awaited");
}

async fn a_thrown_message_waits_for_a_receiver_with_the_same_business_key(world: &World) {
    let firm = world.firm().await;
    firm.deploy(process("sender", &event(THROW, "tell", "message", "paid"), &["start tell end"])).await;
    firm.deploy(awaiting("message", "paid")).await;
    let (sender, stranger) = (start_keyed(&firm, "sender", "1").await, start_keyed(&firm, "awaiting", "2").await);
    world.settle().await;
    assert_has(&firm.failed_jobs().await, json!([{"errorCode": "message_not_awaited", "attempts": 1}]));
    firm.admin.post(&retry_path(&firm.failed_jobs().await), json!({})).await.fails(400, "message_not_awaited");
    assert_eq!(firm.awaited(&sender).await, ["JOB:tell"]);

    let receiver = start_keyed(&firm, "awaiting", "1").await;
    world.pass(10 * SECOND).await;
    assert_eq!(firm.instance(&sender).await["status"], "COMPLETED");
    assert_eq!((firm.task_keys(&receiver).await, firm.task_keys(&stranger).await), (json!(["next"]), json!([])));
}

async fn a_signal_reaches_each_listener_once_and_none_that_came_later(world: &World) {
    let firm = world.firm().await;
    let elements = event(CATCH, "hear", "signal", "go") + &count("count", "", "");
    firm.deploy(process("counting", &elements, &["start hear count hear"])).await;
    let mut early = Vec::new();
    for _ in 0..40 {
        early.push(firm.start("counting", json!({"n": 0})).await);
    }
    signal(&firm, "go", json!({"from": "api"})).await;
    assert_eq!(firm.awaited(&early[0]).await, ["JOB:hear"]);
    world.clock.advance(SECOND);
    let late = firm.start("counting", json!({"n": 0})).await;
    world.settle().await;
    for id in &early {
        assert_eq!(firm.instance(id).await["variables"], json!({"n": 1, "from": "api"}));
    }
    assert_eq!(firm.instance(&late).await["variables"], json!({"n": 0}));
    assert_eq!(firm.awaited(&early[0]).await, ["SIGNAL:hear"]);
}

async fn signals_arrive_in_the_order_in_which_they_were_sent(world: &World) {
    let firm = world.firm().await;
    let names = ["a", "b", "c", "d"];
    let id = firm
        .launch(
            process("p", &names.map(|it| event(CATCH, it, "signal", it)).concat(), &["start a b c d end"]),
            json!({}),
        )
        .await;
    let throws = event(THROW, "a", "signal", "a") + &event(THROW, "b", "signal", "b");
    firm.launch(process("thrower", &throws, &["start a b end"]), json!({})).await;
    for name in ["c", "d"] {
        world.clock.advance(SECOND);
        signal(&firm, name, json!({})).await;
    }
    world.clock.advance(SECOND);
    let last = world.app.workers.due(world.clock.now(), 10).await.unwrap().pop().unwrap();
    world.app.workers.run(&last.key).await.unwrap();
    assert_eq!(firm.instance(&id).await["status"], "COMPLETED");
}

async fn a_signal_that_a_model_fails_at_stays_as_its_job_and_holds_up_nobody(world: &World) {
    let firm = world.firm().await;
    let elements = event(CATCH, "hear", "signal", "go") + &count("count", "", "");
    firm.deploy(process("counting", &elements, &["start hear count end"])).await;
    let (broken, sound) = (firm.start("counting", json!({})).await, firm.start("counting", json!({"n": 0})).await);
    let by_signal = r#"<signalEventDefinition signalRef="go"/>"#;
    firm.deploy(started_by(process("started", &count("count", "", ""), &["start count end"]), by_signal)).await;
    firm.deploy(started_by(approval(""), by_signal)).await;
    signal(&firm, "go", json!({"from": "api"})).await;
    world.settle().await;
    assert_eq!(firm.instance(&sound).await["status"], "COMPLETED");
    assert_eq!(column(&firm.admin.get("/api/a/tasks").await.ok(), "processDefinitionKey"), json!(["approval"]));
    let jobs = firm.failed_jobs().await;
    assert_eq!(column(&jobs, "errorCode"), json!(["unknown_variable", "unknown_variable"]));
    for job in jobs.as_array().unwrap() {
        let id = text(&job["processInstanceId"]);
        firm.trigger(&id, job, json!({"n": 4})).await.ok();
        assert_has(&firm.instance(&id).await, json!({"status": "COMPLETED", "variables": {"n": 5, "from": "api"}}));
    }
    assert_eq!(firm.instance(&broken).await["status"], "COMPLETED");
}

async fn a_process_that_starts_itself_without_end_is_stopped(world: &World) {
    let firm = world.firm().await;
    let model = process("echo", &event(THROW, "again", "signal", "go"), &["start again end"]);
    firm.deploy(started_by(model, r#"<signalEventDefinition signalRef="go"/>"#)).await;
    signal(&firm, "go", json!({})).await;
    world.settle().await;
    assert_has(&firm.failed_jobs().await, json!([{"errorCode": "endless_loop", "retryAt": null}]));
}

async fn a_start_timer_follows_the_version_that_starts_and_never_fires_twice(world: &World) {
    let mut firm = world.firm().await;
    let timed = |kind, text| started_by(approval(""), &timer_definition(kind, text));
    for _ in 0..2 {
        firm.deploy(timed("timeDate", "2020-01-01")).await;
        world.settle().await;
        assert_eq!(running(&firm).await, 1);
    }
    firm.deploy(timed("timeDate", "2999-01-01")).await;
    firm.deploy(timed("timeDate", "2020-01-01")).await;
    world.settle().await;
    assert_eq!(running(&firm).await, 1);
    let hourly = firm.deploy(timed("timeCycle", "R3/PT1H")).await;
    firm.admin
        .post(&format!("/api/a/definitions/approval/versions/{}/publish", text(&hourly["definitionId"])), json!({}))
        .await
        .ok();
    firm.deploy(approval("")).await;
    // The slots that pass while nothing runs start one instance.
    for (hours, instances) in [(1, 2), (5, 3), (1, 4), (1, 4)] {
        firm.pass(hours * HOUR).await;
        assert_eq!(running(&firm).await, instances);
    }
    let newest = text(&firm.admin.all("/api/a/instances").await[0]["id"]);
    assert_has(&firm.instance(&newest).await, json!({"version": 5, "startedBy": null}));
    assert_eq!(firm.task_keys(&newest).await, json!(["approve"]));
}

async fn a_signal_that_failed_keeps_its_place_ahead_of_later_ones(world: &World) {
    let firm = world.firm().await;
    let add = r#"<serviceTask id="add" flowable:expression="${got.add(100 / n)}"/>"#;
    let id = firm
        .launch(
            process("p", &(event(CATCH, "hear", "signal", "go") + add), &["start hear add hear"]),
            json!({"got": []}),
        )
        .await;
    for n in [0, 5, 10] {
        signal(&firm, "go", json!({"n": n})).await;
        world.pass(SECOND).await;
    }
    firm.trigger(&id, &firm.failed_jobs().await[0], json!({"n": 100})).await.ok();
    world.settle().await;
    assert_eq!(firm.instance(&id).await["variables"]["got"], json!([1, 20, 10]));
}

async fn messages_thrown_to_their_own_call_tree_arrive_one_at_a_time(world: &World) {
    let firm = world.firm().await;
    firm.deploy(awaiting("message", "paid")).await;
    let stranger = start_keyed(&firm, "awaiting", "1").await;
    let send = format!(r#"<sendTask id="tell" messageRef="paid">{}</sendTask>"#, repeated(2, false));
    let elements = send + r#"<receiveTask id="hear" messageRef="paid"/>"# + &user_task("next");
    let id = firm.launch(process("p", &elements, &["start tell", "start hear next"]), json!({})).await;
    world.settle().await;
    assert_eq!((firm.task_keys(&id).await, firm.task_keys(&stranger).await), (json!(["next"]), json!([])));
    assert_has(&firm.failed_jobs().await, json!([{"errorCode": "message_not_awaited"}]));
}

on_both_stores!(
    a_signal_that_failed_keeps_its_place_ahead_of_later_ones,
    messages_thrown_to_their_own_call_tree_arrive_one_at_a_time,
    a_message_resumes_exactly_one_instance,
    a_message_starts_one_process_and_once_for_an_idempotency_key,
    a_thrown_message_waits_for_a_receiver_with_the_same_business_key,
    a_signal_reaches_each_listener_once_and_none_that_came_later,
    signals_arrive_in_the_order_in_which_they_were_sent,
    a_signal_that_a_model_fails_at_stays_as_its_job_and_holds_up_nobody,
    a_process_that_starts_itself_without_end_is_stopped,
    a_start_timer_follows_the_version_that_starts_and_never_fires_twice,
);
