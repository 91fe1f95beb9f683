use esteira_engine::Status;
use serde_json::json;

use crate::builder::{Process, error, extensions, multi, start, timer, times};

fn reviews(attributes: &str, content: &str) -> Process {
    let each = multi(&format!("flowable:collection='people' flowable:elementVariable='who' {attributes}"), content);
    start("s").node("userTask", "u", "flowable:assignee='${who}${loopCounter}'", &each).user("after")
}

#[test]
fn a_sequence_takes_one_item_at_a_time() {
    let mut instance = reviews("isSequential='true'", "").run_with(json!({"people": ["a", "b"]}));
    assert_eq!(instance.pending(), "u");
    assert_eq!(instance.complete("u").task("u").1.assignee.as_deref(), Some("b1"));
    assert_eq!(instance.complete("u").trace(), "s u u after…");
}

#[test]
fn an_empty_collection_is_passed_and_a_missing_one_fails() {
    assert_eq!(reviews("", "").run_with(json!({"people": []})).trace(), "s after…");
    assert_eq!(reviews("", "").failure(json!({})).code, "invalid_value");
}

#[test]
fn a_completion_condition_cancels_the_other_iterations() {
    let enough = "<completionCondition>${nrOfCompletedInstances / nrOfInstances > 0.5}</completionCondition>";
    let mut instance = reviews("", enough).run_with(json!({"people": ["a", "b", "c"]}));
    assert_eq!(instance.complete("u").complete("u").trace(), "s u u u✗ after…");
    let automatic = multi("", &format!("<loopCardinality>3</loopCardinality>{enough}"));
    assert_eq!(start("s").node("task", "t", "", &automatic).run().trace(), "s t t");
}

#[test]
fn an_aggregation_lists_each_iteration_s_own_variables_in_order() {
    let gather = "<flowable:variableAggregation target='votes' createOverviewVariable='true'>
        <variable source='ok'/><variable sourceExpression='${who}' target='by'/></flowable:variableAggregation>";
    let mut instance = reviews("", &extensions(gather)).run_with(json!({"people": ["a", "b"]}));
    let (task, _) = instance.state.tasks().last().unwrap();
    let variables = crate::instance::variables(json!({"ok": false}));
    instance.apply(esteira_engine::Command::CompleteTask { task, variables }).unwrap();
    assert_eq!(instance.variables()["votes"], json!([{"ok": false, "by": "b"}]));
    assert_eq!(
        instance.complete_with("u", json!({"ok": true})).variables(),
        json!({"people": ["a", "b"], "votes": [{"ok": true, "by": "a"}, {"ok": false, "by": "b"}]})
    );
}

#[test]
fn a_boundary_event_belongs_to_all_the_iterations() {
    let inside = start("in").raw(&times(2, false)).user("u").end_with("fail", &error("E"));
    let process = start("s").subprocess("sub", inside).boundary("caught", "sub", true, &error("E")).user("fix");
    let mut instance = process.boundary("late", "sub", true, &timer("timeDuration", "P1D")).run();
    assert_eq!(instance.pending(), "u u late");
    assert_eq!(instance.complete("u").pending(), "fix");
}

#[test]
fn a_terminate_event_ends_its_iteration_or_all_of_them() {
    for (all, left) in [(false, "u"), (true, "after")] {
        let terminate = format!("<terminateEventDefinition flowable:terminateMultiInstance='{all}'/>");
        let inside = start("in").raw(&times(2, false)).user("u").end_with("stop", &terminate);
        assert_eq!(start("s").subprocess("sub", inside).user("after").run().complete("u").pending(), left);
    }
}

#[test]
fn ten_thousand_iterations_fit_one_step() {
    let gather = "<flowable:variableAggregation target='all'><variable source='twice'/></flowable:variableAggregation>";
    for is_sequential in [false, true] {
        let attributes =
            format!("isSequential='{is_sequential}' flowable:collection='ns' flowable:elementVariable='n'");
        let inside = start("in").raw(&multi(&attributes, &extensions(gather))).set("t", "twice", "${n * 2}");
        let instance = start("s").subprocess("sub", inside).run_with(json!({"ns": (0..10_000).collect::<Vec<_>>()}));
        assert_eq!(instance.state.status(), Status::Completed);
        assert_eq!(instance.state.variables()["all"][9_999], json!({"twice": 19_998}));
    }
}

#[test]
fn a_standard_loop_tests_before_or_after_and_stops_at_its_maximum() {
    for (attributes, condition, trace) in [
        ("", "${false}", "s t"),
        ("testBefore='true'", "${false}", "s"),
        ("", "${loopCounter lt 3}", "s t t t"),
        ("loopMaximum='2'", "${true}", "s t t"),
    ] {
        let content = format!(
            "<standardLoopCharacteristics {attributes}><loopCondition>{condition}</loopCondition>
            </standardLoopCharacteristics>"
        );
        assert_eq!(start("s").node("task", "t", "", &content).run().trace(), trace);
    }
}
