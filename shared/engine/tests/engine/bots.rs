use esteira_engine::{BotRequest, Command, Effect, TokenId};
use serde_json::json;

use crate::builder::{error, extensions, start, timer};
use crate::instance::variables;

fn failed(wait: TokenId) -> Command {
    Command::BotFailed { wait, result: json!({"status": "failed"}), message: "portal fora do ar".into() }
}

#[test]
fn a_bot_step_queues_a_run_with_its_fields_and_inputs() {
    let content = extensions(
        r#"<flowable:field name="bot"><flowable:string> fiscal </flowable:string></flowable:field>
        <flowable:field name="task" expression="emitir-${kind}"/>
        <activiti:field name="priority"><activiti:expression>${n + 1}</activiti:expression></activiti:field>
        <flowable:in source="n" target="numero"/><flowable:in source="absent"/>
        <flowable:in sourceExpression="${n * 2}" target="dobro"/>"#,
    );
    let process = start("s").node("serviceTask", "b", r#"flowable:type="bot""#, &content);
    let instance = process.run_with(json!({"n": 4, "kind": "nf"}));
    let params = variables(json!({"numero": 4, "absent": null, "dobro": 8}));
    let request = BotRequest { bot: "fiscal".into(), task: Some("emitir-nf".into()), params, priority: 5 };
    assert_eq!(instance.effects, [Effect::QueueRun { wait: instance.wait("b"), request }]);
}

#[test]
fn a_finished_run_resumes_the_process_with_its_result_once() {
    let mut instance = start("s").bot("b").when("${run.itemsFailed == 0}").user("next").run();
    let done = Command::BotSucceeded { wait: instance.wait("b"), result: json!({"itemsFailed": 0}) };
    assert_eq!(instance.apply(done.clone()).unwrap().trace(), "s b next…");
    assert_eq!(instance.effects, []);
    assert_eq!(instance.refusal(done).code, "wait_not_found");
}

#[test]
fn a_failed_run_is_caught_and_only_the_other_runs_are_cancelled() {
    let process = start("s").subprocess("sub", start("in").bot("a").from("in").bot("b"));
    let mut instance = process.boundary("caught", "sub", true, &error("BOT_FAILED")).user("fix").run();
    let (a, b) = (instance.wait("a"), instance.wait("b"));
    assert_eq!(instance.apply(failed(a)).unwrap().effects, [Effect::CancelRun { wait: b }]);
    assert_eq!((instance.pending(), instance.variables()), ("fix".into(), json!({"run": {"status": "failed"}})));
}

#[test]
fn an_uncaught_failed_run_says_why_it_failed() {
    let mut instance = start("s").bot("b").run();
    let failure = instance.refusal(failed(instance.wait("b")));
    assert_eq!(failure.code, "uncaught_error");
    assert!(failure.message.contains("portal fora do ar"), "{failure}");
}

#[test]
fn leaving_the_step_any_other_way_cancels_the_run() {
    let process = start("s").bot("b").boundary("late", "b", true, &timer("timeDuration", "PT1H"));
    let cancel = [Effect::CancelRun { wait: process.run().wait("b") }];
    assert_eq!(process.run().trigger("late").effects, cancel);
    assert_eq!(process.run().trigger("b").effects, cancel);
    assert_eq!(process.run().apply(Command::Cancel).unwrap().effects, cancel);
}

#[test]
fn a_run_dropped_in_the_step_that_queued_it_is_never_mentioned() {
    let instance = start("s").bot("b").from("s").end_with("stop", "<terminateEventDefinition/>").run();
    assert_eq!((instance.trace().as_str(), instance.effects), ("s b✗ stop", vec![]));
}
