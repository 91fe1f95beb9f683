use esteira_engine::Command;
use serde_json::json;

use crate::builder::{extensions, start, times};

const ASYNC: &str = "flowable:async='true'";

#[test]
fn an_async_element_and_its_start_listeners_wait_for_a_job() {
    let listener =
        extensions("<flowable:executionListener event='start' expression='${execution.setVariable(\"n\", 1)}'/>");
    let mut instance = start("s").node("task", "a", ASYNC, &listener).user("next").run();
    assert_eq!((instance.trace(), instance.variables()), ("s".into(), json!({})));
    assert_eq!((instance.trigger("a").trace(), instance.variables()), ("s a next…".into(), json!({"n": 1})));
}

#[test]
fn a_failure_after_an_async_leave_does_not_undo_the_element() {
    let process = start("s").node("userTask", "a", "flowable:asyncLeave='true'", "").when("${ok}").user("next");
    let mut instance = process.run();
    assert_eq!(instance.complete("a").trace(), "s a");
    assert_eq!(instance.refusal(Command::trigger(instance.wait("a"))).code, "unknown_variable");
    assert_eq!(instance.trigger_with("a", json!({"ok": true})).trace(), "s a next…");
}

#[test]
fn each_iteration_of_an_async_activity_is_a_job() {
    let mut instance = start("s").node("task", "a", ASYNC, &times(2, false)).user("next").run();
    assert_eq!(instance.trigger("a").pending(), "a a");
    assert_eq!(instance.trigger("a").trigger("a").pending(), "next");
}

#[test]
fn an_async_join_waits_for_every_job_that_arrives_at_it() {
    for tag in ["parallelGateway", "inclusiveGateway"] {
        let process = start("s").task("a").node(tag, "join", ASYNC, "").user("next").from("s").task("b").to("join");
        let mut instance = process.run();
        assert_eq!(instance.trigger("join").pending(), "join");
        assert_eq!(instance.trigger("join").pending(), "next");
    }
}
