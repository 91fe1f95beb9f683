use esteira_engine::{Command, Effect, Status};
use serde_json::json;

use crate::builder::{document, error, extensions, model, signal, start, timer, times};
use crate::instance::Instance;

fn ended(instance: &Instance) -> Vec<(&str, Status)> {
    let ended = instance.effects.iter().filter_map(|it| if let Effect::CallEnded(it) = it { Some(it) } else { None });
    ended.map(|ended| (&*ended.call.key, ended.status)).collect()
}

#[test]
fn only_mapped_variables_cross_a_call() {
    let mappings = extensions(
        "<flowable:in source='n' target='x'/><flowable:out sourceExpression='${x + y}' target='sum'/>
        <flowable:out source='saw'/>",
    );
    let inside = start("in").set("look", "saw", "${execution.hasVariable('n')}").user("ask");
    let mut instance = start("s").call("c", "", &mappings, inside).user("next").run_with(json!({"n": 1}));
    instance.complete_with("ask", json!({"y": 2}));
    assert_eq!(instance.variables(), json!({"n": 1, "sum": 3, "saw": false}));
    assert_eq!((instance.trace().as_str(), ended(&instance)), ("s c next…", vec![("c.p", Status::Completed)]));
}

#[test]
fn a_call_can_inherit_the_variables_and_the_business_key_and_tell_its_id() {
    let attributes = "flowable:inheritVariables='true' flowable:inheritBusinessKey='true' flowable:idVariableName='id'";
    let seen = "${n} ${execution.processInstanceBusinessKey} ${execution.processInstanceId} ${execution.rootProcessInstanceId}";
    let process = start("s").call(
        "c",
        attributes,
        &extensions("<flowable:out source='seen'/>"),
        start("in").set("a", "seen", seen),
    );
    assert_eq!(
        process.run_with(json!({"n": 1})).variables(),
        json!({"n": 1, "id": "i-1.2", "seen": "1 NF-7 i-1.2 i-1"})
    );
}

#[test]
fn an_error_in_a_called_process_is_caught_by_its_caller_with_its_payload() {
    let thrown = extensions("<flowable:out sourceExpression='vencida' target='why'/>") + &error("E");
    let caught = extensions("<flowable:in source='why'/><flowable:in source='errorCode' target='code'/>") + &error("E");
    let process = start("s").call("c", "", "", start("in").end_with("boom", &thrown));
    let instance = process.boundary("caught", "c", true, &caught).user("fix").run();
    assert_eq!((instance.pending(), instance.variables()), ("fix".into(), json!({"why": "vencida", "code": "E"})));
    assert_eq!(ended(&instance), [("c.p", Status::Cancelled)]);
}

#[test]
fn interrupting_or_cancelling_a_caller_cancels_what_it_has_called() {
    let inside = start("in").call("d", "", "", start("deep").bot("b"));
    let process = start("s").call("c", "", "", inside).boundary("late", "c", true, &timer("timeDuration", "PT1H"));
    let (mut late, mut cancelled) = (process.run(), process.run());
    for instance in [late.trigger("late"), cancelled.apply(Command::Cancel).unwrap()] {
        assert_eq!(ended(instance), [("d.p", Status::Cancelled), ("c.p", Status::Cancelled)]);
        assert!(matches!(instance.effects[0], Effect::CancelRun { .. }));
    }
}

#[test]
fn a_signal_crosses_the_call_tree_in_the_step_that_throws_it() {
    let inside = start("in").user("ask").throw("tell", &signal("paid")).user("more");
    let mut instance =
        start("s").call("c", "", "", inside).boundary("hear", "c", false, &signal("paid")).user("next").run();
    assert_eq!(instance.complete("ask").pending(), "more next hear");
}

#[test]
fn ten_thousand_calls_leave_nothing_in_the_state() {
    let instance = start("s").call("c", "", &times(10_000, false), start("in").end("out")).user("next").run();
    assert_eq!((ended(&instance).len(), instance.called.len()), (10_000, 10_000));
    assert!(serde_json::to_vec(&instance.state).unwrap().len() < 300);
}

#[test]
fn endless_recursion_is_a_failure() {
    let xml = document(
        "<process id='p'><startEvent id='s'/><callActivity id='c' calledElement='p'/>
        <sequenceFlow sourceRef='s' targetRef='c'/></process>",
    );
    let failure = Instance::start_among(model(&xml), vec![model(&xml)], json!({})).err().unwrap();
    assert_eq!(failure.code, "too_many_calls");
}
