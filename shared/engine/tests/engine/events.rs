//! Link, escalation and conditional events, and event subprocesses.

use esteira_engine::Status;
use serde_json::json;

use crate::builder::{condition, error, start, start_on, timer};

const ESCALATION: &str = "<escalationEventDefinition escalationRef='LATE'/>";

#[test]
fn a_link_continues_at_the_catch_of_the_same_name() {
    let link = "<linkEventDefinition name='A'/>";
    let process =
        start("s").throw("go", link).raw(&format!("<intermediateCatchEvent id='to'>{link}</intermediateCatchEvent>"));
    assert_eq!(process.from("to").end("e").run().trace(), "s go to e");
}

#[test]
fn an_escalation_stops_its_path_only_if_the_catch_interrupts() {
    let process = || start("s").subprocess("sub", start("in").throw("up", ESCALATION).user("on"));
    assert_eq!(process().run().pending(), "on");
    assert_eq!(process().boundary("b", "sub", false, ESCALATION).user("boss").run().pending(), "on boss");
    assert_eq!(process().boundary("b", "sub", true, ESCALATION).user("boss").run().pending(), "boss");
}

#[test]
fn a_conditional_catch_waits_for_a_variable_that_another_path_sets() {
    let process = start("s").catch("c", &condition("${ok}")).user("after").from("s").user("u");
    assert_eq!(process.run_with(json!({"ok": true})).trace(), "s c u… after…");
    assert_eq!(process.run().complete_with("u", json!({"ok": true})).pending(), "after");
}

#[test]
fn a_conditional_catch_sees_the_variables_as_they_are_when_it_is_reached() {
    let process = start("s").catch("c", &condition("${ok}")).user("after").from("s").set("t", "ok", "${false}");
    assert_eq!(process.run_with(json!({"ok": true})).pending(), "after");
}

#[test]
fn a_conditional_boundary_fires_each_time_its_condition_turns_true() {
    let process = start("s").user("host").from("s").user("u").to("u");
    let mut instance = process.boundary("b", "host", false, &condition("${ok}")).user("alert").run();
    for (ok, alerts) in [(true, 1), (true, 1), (false, 1), (true, 2)] {
        assert_eq!(instance.complete_with("u", json!({"ok": ok})).pending().matches("alert").count(), alerts);
    }
}

#[test]
fn a_condition_that_turns_true_in_mid_step_interrupts_at_once() {
    let process = start("s").subprocess("sub", start("in").set("t", "ok", "${true}").task("never"));
    assert_eq!(process.boundary("b", "sub", true, &condition("${ok}")).run().trace(), "s sub✗ in t b");
}

#[test]
fn an_error_event_subprocess_replaces_its_scope_s_work_and_comes_before_the_boundary() {
    let inside = start("in").end_with("fail", &error("E")).from("in").task("t").user("dropped");
    let inside = inside.on_event("handler", start_on("caught", true, &error("E")).user("fix"));
    let process = start("s").subprocess("sub", inside).user("after").boundary("b", "sub", true, &error("E"));
    let mut instance = process.boundary("late", "sub", true, &timer("timeDuration", "P1D")).run();
    assert_eq!(instance.pending(), "fix late");
    assert_eq!(instance.complete("fix").pending(), "after");
}

#[test]
fn an_event_subprocess_does_not_catch_its_own_error() {
    let handler = start_on("caught", true, &error("E")).end_with("again", &error("E"));
    let process = start("s").end_with("fail", &error("E")).on_event("handler", handler);
    assert_eq!(process.failure(json!({})).code, "uncaught_error");
}

#[test]
fn an_event_subprocess_needs_no_id() {
    let start_event = format!("<startEvent id='late'>{}</startEvent>", timer("timeDuration", "P1D"));
    let process = start("s").user("u").raw(&format!("<subProcess triggeredByEvent='true'>{start_event}</subProcess>"));
    assert_eq!(process.run().trigger("late").state.status(), Status::Completed);
}

#[test]
fn a_scope_waits_for_its_running_event_subprocesses_and_starts_no_more() {
    let handler = start_on("daily", false, &timer("timeCycle", "R/P1D")).user("remind");
    let mut instance = start("s").user("u").on_event("handler", handler).run();
    assert_eq!(instance.trigger("daily").pending(), "u remind daily");
    assert_eq!(instance.complete("u").pending(), "remind");
    assert_eq!(instance.complete("remind").state.status(), Status::Completed);
}
