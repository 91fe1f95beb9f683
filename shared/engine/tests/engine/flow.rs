use esteira_engine::{Command, Status, Variables};
use serde_json::json;

use crate::builder::{Process, start};

#[test]
fn automatic_steps_run_to_the_end_and_leave_only_status_and_variables() {
    let process = start("s").task("a").node("manualTask", "b", "", "").node("intermediateThrowEvent", "c", "", "");
    let instance = process.set("d", "total", "${price * 3}").end("e").run_with(json!({"price": 0.1}));
    assert_eq!(instance.trace(), "s a b c d e");
    let saved = serde_json::to_string(&instance.state).unwrap();
    assert_eq!(saved, r#"{"status":"completed","vars":{"price":0.1,"total":0.3}}"#);
}

fn triage(attributes: &str) -> Process {
    let gateway = start("s").node("exclusiveGateway", "g", attributes, "");
    gateway.flow("to-high").when("${n > 10}").end("high").from("g").when("${n > 1}").end("low").from("g")
}

#[test]
fn an_exclusive_gateway_takes_the_first_true_flow_or_else_its_default() {
    let process = triage(r#"default="else""#).flow("else").end("none");
    for (n, trace) in [(50, "s g high"), (5, "s g low"), (0, "s g none")] {
        assert_eq!(process.run_with(json!({"n": n})).trace(), trace);
    }
}

#[test]
fn a_gateway_with_no_way_out_fails_by_name() {
    let failure = triage("").failure(json!({"n": 0}));
    assert_eq!((failure.code, failure.element_id.as_deref()), ("no_outgoing_flow", Some("g")));
}

#[test]
fn a_condition_on_a_missing_variable_names_the_flow_and_the_variable() {
    let failure = triage("").failure(json!({}));
    assert_eq!(failure.code, "unknown_variable");
    assert_eq!(failure.message, "Falha no elemento 'to-high': a variável 'n' não existe (expressão ${n > 10}).");
}

#[test]
fn a_condition_must_be_a_boolean() {
    assert_eq!(start("s").when("${ok}").end("e").failure(json!({"ok": "true"})).code, "condition_not_boolean");
}

#[test]
fn an_activity_leaves_by_every_true_flow_and_by_its_default_only_if_there_is_none() {
    let process = start("s").node("task", "t", r#"default="else""#, "").flow("else").user("none");
    let process = process.from("t").when("${n > 0}").user("a").from("t").when("${n > 1}").user("b");
    assert_eq!(process.run_with(json!({"n": 2})).pending(), "a b");
    assert_eq!(process.run_with(json!({"n": 0})).pending(), "none");
}

#[test]
fn parallel_branches_advance_in_turns_and_ignore_conditions() {
    let process = start("s").parallel("fork").when("${false}").task("a1").task("a2").parallel("join").end("e");
    let instance = process.from("fork").task("b1").task("b2").to("join").run();
    assert_eq!(instance.trace(), "s fork a1 b1 a2 b2 join join e");
}

#[test]
fn two_tokens_on_one_flow_do_not_fire_a_join() {
    let twice = start("s").parallel("fork").task("a").parallel("join").user("after").from("fork").to("a");
    let mut instance = twice.from("fork").user("b1").task("b").to("join").from("fork").user("b2").to("b").run();
    assert_eq!(instance.pending(), "b1 b2");
    assert_eq!(instance.complete("b1").pending(), "b2 after");
    assert_eq!(instance.complete("b2").pending(), "after after");
    assert_eq!(instance.complete("after").complete("after").state.status(), Status::Completed);
}

#[test]
fn a_loop_runs_until_its_condition_turns() {
    let process = start("s").set("add", "n", "${n + 1}").exclusive("g").when("${n < 500}").to("add");
    assert_eq!(process.from("g").end("e").run_with(json!({"n": 0})).variables(), json!({"n": 500}));
}

#[test]
fn expressions_see_the_instance_and_its_initiator() {
    let facts = "${execution.processInstanceId} ${execution.processInstanceBusinessKey} ${execution.currentActivityId}";
    let process =
        Process::default().node("startEvent", "s", r#"activiti:initiator="who""#, "").set("t", "facts", facts);
    assert_eq!(process.run().variables(), json!({"who": "ana", "facts": "i-1 NF-7 t"}));
}

#[test]
fn cancelling_ends_everything_once() {
    let mut instance = start("s").subprocess("sub", start("in").user("u")).run();
    assert_eq!(instance.refusal(Command::start(Variables::new())).code, "already_started");
    assert_eq!(instance.apply(Command::Cancel).unwrap().trace(), "s sub✗ in u✗");
    assert_eq!(serde_json::to_string(&instance.state).unwrap(), r#"{"status":"cancelled"}"#);
    assert_eq!(instance.refusal(Command::Cancel).code, "instance_ended");
}

/// Running instances and their history outlive a release, so a change here needs a migration.
#[test]
fn the_stored_forms_stay_as_they_are() {
    let process = start("s").subprocess("quick", start("q")).subprocess("sub", start("in").user("u").bot("b"));
    let mut instance = process.run();
    assert_eq!(
        serde_json::to_string(&instance.state).unwrap(),
        r#"{"tokens":{"2":{"at":"sub","is":"scope"},"3":{"at":"u","in":2,"is":{"task":{"id":"u","priority":50,"created":"2027-03-10T12:00:00Z"}}}},"last":3}"#
    );
    instance.complete("u").apply(Command::Cancel).unwrap();
    let steps: Vec<_> = instance.history.iter().map(|(_, events)| events).collect();
    assert_eq!(json!(steps), json!([["s", "quick", "q", ["sub", 2], "in", ["u", 3, 1]], [3, ["b", 4]], [-4, -2]]));
}
