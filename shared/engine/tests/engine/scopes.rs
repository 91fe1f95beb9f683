use esteira_engine::Status;
use serde_json::json;

use crate::builder::{Process, error, model, start, timer};
use crate::instance::Instance;

#[test]
fn a_subprocess_completes_when_its_last_path_ends() {
    let inside = start("in").user("a").end("a-end").from("in").user("b");
    let mut instance = start("s").subprocess("sub", inside).end("e").run();
    assert_eq!(instance.complete("a").trace(), "s sub… in a b… a-end");
    assert_eq!(instance.complete("b").trace(), "s sub in a b a-end e");
}

#[test]
fn two_runs_of_one_subprocess_do_not_share_a_join() {
    let inside = start("in").user("a").parallel("join").from("in").user("b").to("join");
    let mut instance = start("s").subprocess("sub", inside).user("after").from("s").to("sub").run();
    assert_eq!(instance.complete("a").complete("a").complete("b").pending(), "b after");
}

#[test]
fn an_error_climbs_a_hundred_scopes_to_the_boundary_that_names_it() {
    let inside = (0..100).fold(start("in").user("u").end_with("throw", &error("LATE")), |inside, level| {
        let wrapped = start(&format!("s{level}")).subprocess(&format!("sub{level}"), inside);
        wrapped.boundary(&format!("other{level}"), &format!("sub{level}"), true, &error("OTHER"))
    });
    let mut instance = inside.boundary("caught", "sub99", true, &error("LATE")).user("handle").run();
    assert_eq!(instance.complete("u").pending(), "handle");
    assert_eq!(instance.trace().matches('✗').count(), 100);
}

#[test]
fn a_named_error_boundary_wins_over_one_that_catches_all() {
    let process = |code| {
        let process =
            start("s").subprocess("sub", start("in").end_with("throw", &error(code)).from("in").task("t").task("x"));
        process.boundary("any", "sub", true, "<errorEventDefinition/>").boundary("named", "sub", true, &error("A"))
    };
    assert_eq!(process("A").run().trace(), "s sub✗ in throw named");
    assert_eq!(process("B").run().trace(), "s sub✗ in throw any");
}

#[test]
fn errors_match_by_code_and_not_by_id() {
    let process = start("s").subprocess("sub", start("in").end_with("throw", &error("one")));
    let xml = process.boundary("caught", "sub", true, &error("two")).xml();
    let errors = r#"<error id="one" errorCode="X"/><error id="two" errorCode="X"/><process"#;
    let instance = Instance::start(model(&xml.replace("<process", errors)), json!({})).unwrap();
    assert_eq!(instance.trace(), "s sub✗ in throw caught");
}

#[test]
fn an_uncaught_error_fails_the_step() {
    let failure = start("s").end_with("throw", &error("LATE")).failure(json!({}));
    assert_eq!((failure.code, failure.element_id.as_deref()), ("uncaught_error", Some("throw")));
    assert!(failure.message.contains("LATE"));
}

fn terminating(attributes: &str) -> Process {
    let inside = start("in").user("a").end_with("stop", &format!("<terminateEventDefinition {attributes}/>"));
    let process = start("s").subprocess("sub", inside.from("in").user("b")).user("after").from("s").user("outside");
    process.boundary("late", "sub", true, &timer("timeDuration", "PT1H"))
}

#[test]
fn terminate_ends_only_its_own_scope() {
    let mut instance = terminating("").run();
    assert_eq!(instance.complete("a").pending(), "outside after");
    assert_eq!(instance.trace(), "s sub outside… in a b✗ stop after…");
}

#[test]
fn terminate_all_completes_the_instance() {
    let mut instance = terminating(r#"flowable:terminateAll="true""#).run();
    assert_eq!(instance.complete("a").state.status(), Status::Completed);
    assert_eq!(instance.trace(), "s sub✗ outside✗ in a b✗ stop");
}

#[test]
fn a_local_variable_follows_its_path_into_a_subprocess_and_hides_the_instances() {
    let inside = start("in").user("u").set("read", "inner", "${n}");
    let process = start("s").service("shadow", "${execution.setVariableLocal('n', 2)}").subprocess("sub", inside);
    let mut instance = process.from("s").user("other").set("look", "outer", "${n}").run_with(json!({"n": 1}));
    instance.complete_with("u", json!({"n": 3})).complete("other");
    assert_eq!(instance.variables(), json!({"n": 1, "inner": 3, "outer": 1}));
}

#[test]
fn an_ad_hoc_subprocess_with_no_condition_runs_each_activity_once() {
    let tasks = "<userTask id='a'/><userTask id='b'/>";
    let process = |ordering| start("s").node("adHocSubProcess", "sub", ordering, tasks).user("next");
    assert_eq!(process("").run().complete("b").complete("a").pending(), "next");
    let mut instance = process("ordering='Sequential'").run();
    assert_eq!(instance.refusal(esteira_engine::Command::trigger(instance.wait("b"))).code, "ad_hoc_busy");
    assert_eq!(instance.complete("a").complete("b").pending(), "next");
}

#[test]
fn an_ad_hoc_subprocess_with_a_condition_runs_what_is_chosen_until_it_holds() {
    let inside = "<userTask id='a'/><userTask id='b'/><completionCondition>${done}</completionCondition>";
    let process = |attributes| start("s").node("adHocSubProcess", "sub", attributes, inside).user("next");
    for (attributes, left) in [("", "next"), ("cancelRemainingInstances='false'", "b")] {
        let mut instance = process(attributes).run();
        instance.trigger("a").complete("a").trigger("a").trigger("b");
        assert_eq!(instance.complete_with("a", json!({"done": true})).pending(), left);
    }
}
