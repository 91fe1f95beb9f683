use esteira_engine::Status;
use serde_json::json;

use super::builder::{on, plan, when};

const EACH: &str = "flowable:collectionVariable='notes' flowable:elementVariable='note'";

#[test]
fn an_item_with_no_entry_criteria_repeats_when_it_completes() {
    let mut case =
        plan().add("humanTask", "a", "name='Try ${repetitionCounter}'", "").repeats("", "repetitionCounter < 2").run();
    assert_eq!(case.complete("a").task("a").1.name.as_deref(), Some("Try 2"));
    assert_eq!(case.complete("a").state.status(), Status::Completed);
}

#[test]
fn an_item_repeats_for_each_event_up_to_its_number_of_instances() {
    let model = plan().listener("more").repeats("", "true");
    let mut case = model.human("a").repeats("flowable:maxInstanceCount='2'", "true").enters(&on("more.occur")).run();
    case.trigger("more").trigger("more").trigger("more");
    assert_eq!(case.items(), "more:available a:active a:active a:wait_repetition");
    assert_eq!(case.complete("a").trigger("more").pending(), "a a more");
}

#[test]
fn a_collection_is_waited_for_and_each_element_gets_one_instance() {
    let mut case = plan().human("list").add("humanTask", "a", "name='NF ${note}'", "").repeats(EACH, "true").run();
    case.complete_with("list", json!({"notes": [7, 8]}));
    let names: Vec<_> = case.state.tasks().map(|(_, task)| task.name.clone().unwrap()).collect();
    assert_eq!(names, ["NF 7", "NF 8"]);
    assert_eq!(case.complete("a").complete("a").state.status(), Status::Completed);
    assert_eq!(plan().human("a").repeats(EACH, "true").failure(json!({"notes": 3})).code, "invalid_value");
}

#[test]
fn an_aggregation_keeps_each_instances_variables_apart_and_in_order() {
    let rule = format!(
        "<repetitionRule {EACH}><extensionElements>
        <flowable:variableAggregation target='checks' createOverviewVariable='true'>
        <variable source='note'/><variable source='ok'/></flowable:variableAggregation>
        </extensionElements></repetitionRule>"
    );
    let mut case = plan().human("a").rule(&rule).run_with(json!({"notes": [7, 8]}));
    let task = case.state.tasks().last().unwrap().0;
    let variables = crate::instance::variables(json!({"ok": false}));
    case.apply(esteira_engine::Command::CompleteTask { task, variables }).unwrap();
    assert_eq!(case.variables()["checks"], json!([{"note": 7}, {"note": 8, "ok": false}]));
    let checks = json!([{"note": 7, "ok": true}, {"note": 8, "ok": false}]);
    assert_eq!(case.complete_with("a", json!({"ok": true})).variables(), json!({"notes": [7, 8], "checks": checks}));
}

#[test]
fn an_empty_collection_aggregates_to_an_empty_list() {
    let rule = format!(
        "<repetitionRule {EACH}><extensionElements><flowable:variableAggregation target='checks'>
        <variable source='note'/></flowable:variableAggregation></extensionElements></repetitionRule>"
    );
    let case = plan().human("a").rule(&rule).run_with(json!({"notes": []}));
    assert_eq!((case.state.status(), &case.variables()["checks"]), (Status::Completed, &json!([])));
}

#[test]
fn spreading_a_collection_terminates_nothing() {
    let model = plan().human("a").repeats(EACH, "true").human("undo").enters(&on("a.terminate"));
    assert_eq!(model.run_with(json!({"notes": [7, 8]})).pending(), "a a");
}

#[test]
fn a_required_collection_requires_every_element() {
    let inside = plan().human("a").repeats(EACH, "true").required().manual();
    let mut case = plan().stage("s", "autoComplete='true'", inside).run_with(json!({"notes": [7, 8]}));
    assert_eq!(case.trigger("a").complete("a").items(), "s:active a:enabled");
    assert_eq!(case.trigger("a").complete("a").state.status(), Status::Completed);
}

#[test]
fn an_item_can_ask_whether_it_has_completed_before() {
    let by_hand = "<manualActivationRule><condition>${cmmn:isPlanItemCompleted()}</condition></manualActivationRule>";
    let mut case = plan().human("a").repeats("", "true").rule(by_hand).run();
    assert_eq!((case.items(), case.complete("a").items()), ("a:active".into(), "a:enabled".into()));
}

#[test]
fn the_state_does_not_grow_with_what_has_ended() {
    let round = plan().human("a").service("b", "true").enters(&on("a.complete"));
    let mut case = plan().stage("s", "", round).repeats("", "true").run();
    let mut size_after = |rounds| {
        (0..rounds).for_each(|_| assert_eq!(case.complete("a").pending(), "a"));
        serde_json::to_string(&case.state).unwrap().len()
    };
    // Ids and the counter have as many digits at both times.
    assert_eq!(size_after(300), size_after(600));
}

#[test]
fn endless_repetition_fails_and_names_the_item() {
    let in_turn = plan().add("milestone", "a", "", "").repeats("", "true").enters(&when("true"));
    for model in [in_turn, plan().service("a", "true").repeats("", "true")] {
        let failure = model.failure(json!({}));
        assert_eq!((failure.code, failure.element_id.as_deref()), ("budget_exceeded", Some("a")), "{failure}");
    }
    let at_once = plan().human("a").repeats("", "true").enters(&when("true")).failure(json!({}));
    assert_eq!((at_once.code, at_once.element_id.as_deref()), ("budget_exceeded", Some("a")), "{at_once}");
}

#[test]
fn thousands_of_instances_start_and_end_in_one_step() {
    let model = plan().service("a", "caseInstance.setVariable('sum', sum + note)").repeats(EACH, "true");
    let case = model.run_with(json!({"sum": 0, "notes": vec![2; 10_000]}));
    assert_eq!((case.state.status(), &case.variables()["sum"]), (Status::Completed, &json!(20_000)));
}
