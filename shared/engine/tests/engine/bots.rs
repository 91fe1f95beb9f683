use esteira_engine::{BotFailure, BotName, BotOutcome, BotRequest, Command, Effect, TokenId};
use serde_json::{Value, json};

use crate::builder::{error, extensions, start, timer};
use crate::instance::variables;

fn failed(wait: TokenId) -> Command {
    let failure = Some(BotFailure { kind: Some("PortalDown".into()), message: "portal fora do ar".into() });
    Command::BotEnded {
        wait,
        outcome: BotOutcome { result: json!({"status": "failed"}), failure, ..BotOutcome::default() },
    }
}

fn gave(wait: TokenId, result: Value, output: Value) -> Command {
    Command::BotEnded { wait, outcome: BotOutcome { result, output: variables(output), ..BotOutcome::default() } }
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
    let request = BotRequest {
        bot: "fiscal".into(),
        named_as: BotName::Key,
        task: Some("emitir-nf".into()),
        params,
        priority: 5,
    };
    assert_eq!(instance.effects, [Effect::QueueRun { wait: instance.wait("b"), request }]);
}

#[test]
fn a_finished_run_resumes_the_process_with_its_result_once() {
    let mut instance = start("s").bot("b").when("${run.itemsFailed == 0}").user("next").run();
    let done = gave(instance.wait("b"), json!({"itemsFailed": 0}), json!({}));
    assert_eq!(instance.apply(done.clone()).unwrap().trace(), "s b next…");
    assert_eq!(instance.effects, []);
    assert_eq!(instance.refusal(done).code, "wait_not_found");
}

#[test]
fn a_failed_run_is_caught_and_only_the_other_runs_are_cancelled() {
    let process = start("s").subprocess("sub", start("in").bot("a").from("in").bot("b"));
    let mut instance = process.boundary("caught", "sub", true, &error("BOT_FAILED")).user("fix").run();
    let (a, b) = (instance.wait("a"), instance.wait("b"));
    assert_eq!(instance.apply(failed(a)).unwrap().effects, [Effect::CancelRun { wait: b, activity_id: "b".into() }]);
    assert_eq!((instance.pending(), instance.variables()), ("fix".into(), json!({"run": {"status": "failed"}})));
}

#[test]
fn an_uncaught_failed_run_says_why_it_failed() {
    let mut instance = start("s").bot("b").run();
    let failure = instance.refusal(failed(instance.wait("b")));
    assert_eq!(failure.code, "bot_failed");
    assert!(failure.message.contains("portal fora do ar"), "{failure}");
}

#[test]
fn leaving_the_step_any_other_way_cancels_the_run() {
    let process = start("s").bot("b").boundary("late", "b", true, &timer("timeDuration", "PT1H"));
    let cancel = [Effect::CancelRun { wait: process.run().wait("b"), activity_id: "b".into() }];
    assert_eq!(process.run().trigger("late").effects, cancel);
    assert_eq!(process.run().trigger("b").effects, cancel);
    assert_eq!(process.run().apply(Command::Cancel).unwrap().effects, cancel);
}

#[test]
fn a_run_dropped_in_the_step_that_queued_it_is_never_mentioned() {
    let instance = start("s").bot("b").from("s").end_with("stop", "<terminateEventDefinition/>").run();
    assert_eq!((instance.trace().as_str(), instance.effects), ("s b✗ stop", vec![]));
}

#[test]
fn an_external_worker_gets_every_variable_and_sets_those_that_it_gives_back() {
    let process = start("s").node("serviceTask", "w", "flowable:type='external-worker' flowable:topic='nfe'", "");
    let mut instance = process.user("next").run_with(json!({"n": 4}));
    let (wait, params) = (instance.wait("w"), variables(json!({"n": 4})));
    let request = BotRequest { bot: "nfe".into(), named_as: BotName::Topic, task: None, params, priority: 0 };
    assert_eq!(instance.effects, [Effect::QueueRun { wait, request }]);
    instance.apply(gave(wait, json!({}), json!({"protocolo": "p-1"}))).unwrap();
    assert_eq!(instance.variables(), json!({"n": 4, "protocolo": "p-1"}));
}

#[test]
fn an_output_that_a_run_does_not_give_is_null_and_not_an_older_value() {
    let content = extensions("<flowable:out source='protocolo'/><flowable:out source='a' target='b'/>");
    let process = start("s").node("serviceTask", "w", "flowable:class='br.Emitir'", &content);
    let mut instance = process.run_with(json!({"protocolo": "old"}));
    instance.apply(gave(instance.wait("w"), json!({}), json!({"a": 1, "c": 2}))).unwrap();
    assert_eq!(instance.variables(), json!({"protocolo": null, "b": 1}));
}

#[test]
fn an_exception_is_mapped_to_an_error_by_its_simple_name() {
    let content = extensions("<flowable:mapException errorCode='FORA'>br.com.PortalDown</flowable:mapException>");
    let process = start("s").node("serviceTask", "w", "flowable:delegateExpression='${emitir}'", &content);
    let mut instance = process.boundary("caught", "w", true, &error("FORA")).user("fix").run();
    assert_eq!(instance.apply(failed(instance.wait("w"))).unwrap().pending(), "fix");
}
