use esteira_engine::Status;
use serde_json::json;

use super::builder::{on, plan, when};

#[test]
fn a_sentry_remembers_each_part_until_all_have_happened() {
    let both = on("a.complete b.complete") + &when("ok");
    let mut case = plan().human("a").human("b").human("c").enters(&both).run_with(json!({"ok": false}));
    assert_eq!(case.complete_with("a", json!({"ok": true})).items(), "b:active c:available");
    assert_eq!(case.complete_with("b", json!({"ok": false})).items(), "c:active");
    assert_eq!((case.complete("c").state.status(), case.trace()), (Status::Completed, "a b c".into()));
}

#[test]
fn a_sentry_on_event_forgets_an_event_whose_condition_did_not_hold() {
    let (mode, parts) = ("flowable:triggerMode='onEvent'", on("a.complete") + &when("ok"));
    let model = plan().human("a").human("b").human("c").criterion("entry", "", mode, &parts);
    let mut late = model.run_with(json!({"ok": false}));
    assert_eq!(late.complete("a").complete_with("b", json!({"ok": true})).items(), "c:available");
    assert_eq!(model.run_with(json!({"ok": true})).complete("a").pending(), "b c");
}

#[test]
fn a_condition_may_wait_for_a_variable_only_through_a_function() {
    let mut case = plan().human("a").human("b").enters(&when("var:get(ok)")).run();
    assert_eq!(case.complete_with("a", json!({"ok": true})).pending(), "b");
    let failure = plan().human("b").enters(&when("ok")).failure(json!({}));
    assert_eq!((failure.code, failure.element_id.as_deref()), ("unknown_variable", Some("b")));
}

#[test]
fn leaving_a_stage_terminates_what_is_in_it_and_other_sentries_hear_of_that() {
    let inside = plan().human("a").human("b").manual();
    let model = plan().stage("s", "", inside).exits(&on("stop.occur")).listener("stop");
    let mut case = model.human("after").enters(&on("a.exit")).run();
    assert_eq!(case.trigger("stop").trace(), "s✗ a✗ stop after…");
}

#[test]
fn an_exit_type_spares_the_instances_that_have_not_started() {
    let exit = |kind| {
        let model = plan().human("stop").human("a").manual();
        let attributes = format!("flowable:exitType='{kind}'");
        model.criterion("exit", &attributes, "", &on("stop.complete")).run().complete("stop").items()
    };
    assert_eq!(["activeInstances", "activeAndEnabledInstances", "default"].map(exit), ["a:enabled", "", ""]);
}

#[test]
fn an_exit_that_completes_a_stage_is_refused_while_work_is_left_unless_it_is_forced() {
    let model = |kind| {
        let attributes = format!("flowable:exitEventType='{kind}'");
        let model = plan().listener("done").stage("s", "", plan().human("a").human("b").manual());
        model.criterion("exit", &attributes, "", &on("done.occur")).human("next").enters(&on("s.complete"))
    };
    let mut case = model("complete").run();
    let refusal = case.refusal(esteira_engine::Command::trigger(case.wait("done")));
    assert_eq!((refusal.code, refusal.message.contains("'a'")), ("stage_not_completable", true));
    assert_eq!(case.complete("a").trigger("done").pending(), "next");
    assert_eq!(model("forceComplete").run().trigger("done").trace(), "s a✗ done next…");
}

#[test]
fn a_case_that_exits_is_cancelled_unless_its_criterion_completes_it() {
    let status = |how| plan().human("a").listener("x").ends(how, &on("x.occur")).run().trigger("x").state.status();
    assert_eq!(["", "flowable:exitEventType='forceComplete'"].map(status), [Status::Cancelled, Status::Completed]);
}

#[test]
fn a_criterion_that_crosses_a_border_starts_the_stages_around_its_item_once() {
    let inner = plan().human("deep").enters(&on("a.complete")).human("beside");
    let model = plan().human("a").repeats("", "true");
    let mut case = model.stage("outer", "", plan().stage("inner", "", inner)).enters(&when("false")).run();
    assert_eq!(case.complete("a").items(), "outer:active a:active inner:active deep:active beside:active");
    assert_eq!(case.complete("deep").complete("beside").complete("a").items(), "a:active");
}

#[test]
fn an_item_that_is_started_from_outside_keeps_count_across_instances_of_its_stage() {
    let inside = plan().human("b").repeats("", "repetitionCounter < 3").enters(&on("a.complete"));
    let mut case = plan().human("a").repeats("", "true").stage("s", "", inside).run();
    case.complete("a").complete("b").complete("a").complete("b");
    assert_eq!(case.complete("a").pending(), "a");
}

#[test]
fn an_item_hears_only_the_siblings_in_its_own_instance_of_a_stage() {
    let inside = plan().human("a").human("b").enters(&on("a.complete"));
    let mut case = plan().stage("s", "", inside).repeats("flowable:collectionVariable='${[1, 2]}'", "true").run();
    assert_eq!(case.complete("a").pending(), "a b");
}
