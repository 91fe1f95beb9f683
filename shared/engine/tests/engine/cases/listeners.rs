use esteira_engine::{Command, Event, Status};
use serde_json::json;

use super::builder::{Stage, on, plan};
use crate::instance::{time, variables};

fn timer(text: &str) -> Stage {
    plan().add("timerEventListener", "t", "", &format!("<timerExpression>{text}</timerExpression>"))
}

fn then_a_task(model: Stage, listener: &str) -> Stage {
    model.human("a").repeats("", "true").enters(&on(&format!("{listener}.occur")))
}

#[test]
fn a_timer_takes_a_duration_a_date_or_cron() {
    let due = |text| timer(text).run().due("t");
    let expected = ["2027-03-10T13:00Z", "2027-04-01T13:00Z", "2027-03-10T14:00Z"].map(time);
    assert_eq!(["PT1H", "2027-04-01T09:00", "0 0 9 * * ?"].map(due), expected);
}

#[test]
fn a_cycle_occurs_as_often_as_it_says() {
    let mut case = then_a_task(timer("R2/PT1H"), "t").run();
    assert_eq!(case.trigger("t").due("t"), time("2027-03-10T14:00Z"));
    assert_eq!(case.trigger("t").pending(), "a a");
}

#[test]
fn a_repeating_timer_counts_again_unless_its_date_is_past() {
    assert_eq!(then_a_task(timer("PT1H").repeats("", "true"), "t").run().trigger("t").pending(), "a t");
    assert_eq!(then_a_task(timer("2020-01-01").repeats("", "true"), "t").run().trigger("t").pending(), "a");
}

#[test]
fn a_trigger_that_is_sent_twice_counts_once_though_the_listener_repeats() {
    let mut case = then_a_task(plan().listener("more").repeats("", "true"), "more").run();
    let wait = case.wait("more");
    assert_eq!(case.trigger("more").refusal(Command::trigger(wait)).code, "wait_not_found");
}

#[test]
fn a_signal_brings_its_variables() {
    let listener = plan().add("eventListener", "paid", "flowable:eventType='signal' flowable:signalRef='paid'", "");
    let mut case = then_a_task(listener, "paid").run();
    let signal = Event { name: "paid".into(), variables: variables(json!({"amount": 5})) };
    case.apply(Command::Signal { signal, sent: case.now, deferred: false }).unwrap();
    assert_eq!((case.pending(), case.variables()), ("a".into(), json!({"amount": 5})));
}

#[test]
fn a_variable_listener_occurs_on_its_kind_of_change() {
    let attributes = "flowable:eventType='variable' flowable:variableName='x' flowable:variableChangeType='update'";
    let mut case = then_a_task(plan().human("b").human("c").add("eventListener", "v", attributes, ""), "v").run();
    assert_eq!(case.complete_with("b", json!({"x": 1})).pending(), "c");
    assert_eq!(case.complete_with("c", json!({"x": 2})).pending(), "a");
}

#[test]
fn a_listener_is_available_only_while_its_condition_holds() {
    let condition = "flowable:availableCondition='${cmmn:isStageCompletable()}'";
    let inside = plan().human("a").human("b").manual().add("userEventListener", "close", condition, "");
    let mut case = plan().stage("s", "", inside).exits(&on("close.occur")).run();
    assert_eq!(case.items(), "s:active a:active b:enabled close:unavailable");
    assert_eq!(case.complete("a").pending(), "b close");
    assert_eq!(case.trigger("b").pending(), "b");
    assert_eq!(case.complete("b").trigger("close").state.status(), Status::Completed);
}

#[test]
fn a_listener_goes_when_the_last_item_that_waits_for_it_does() {
    let mut case =
        plan().listener("stop").human("a").exits(&on("stop.occur")).human("b").exits(&on("stop.occur")).run();
    assert_eq!(case.complete("a").pending(), "b stop");
    assert_eq!(case.complete("b").state.status(), Status::Completed);
}

#[test]
fn a_listener_that_can_end_the_case_stays() {
    let model = plan().listener("stop").human("a").exits(&on("stop.occur")).human("b").ends("", &on("stop.occur"));
    assert_eq!(model.run().complete("a").pending(), "b stop");
}
