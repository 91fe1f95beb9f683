//! A stage that repeats for each invoice, whose instances must not disturb each other.

use esteira_engine::{Command, Status};
use serde_json::json;

use super::builder::{Stage, on, plan, when};
use crate::instance::{Instance, variables};

const EACH: &str = "flowable:collectionVariable='${[1, 2, 3]}' flowable:elementVariable='note'";

fn each(inside: Stage) -> Stage {
    plan().stage("each", "", inside).repeats(EACH, "true")
}

fn task(stage: Stage, id: &str) -> Stage {
    stage.add("humanTask", id, &format!("name='{id}${{note}}'"), "")
}

fn open(case: &Instance) -> String {
    let mut names: Vec<_> = case.state.tasks().filter_map(|(_, task)| task.name.clone()).collect();
    names.sort();
    names.join(" ")
}

/// Gives the tasks that are open afterwards.
fn finish(case: &mut Instance, name: &str) -> String {
    let task = case.state.tasks().find(|(_, task)| task.name.as_deref() == Some(name)).unwrap().0;
    open(case.apply(Command::CompleteTask { task, variables: variables(json!({})) }).unwrap())
}

fn pay_after(event: &str) -> Stage {
    task(plan(), "pay").enters(&on(event))
}

#[test]
fn each_approval_opens_its_own_payment_however_the_two_are_nested() {
    for inside in [
        task(plan(), "ok").stage("in", "", pay_after("ok.complete")),
        task(plan(), "ok").stage("in", "", pay_after("ok.complete")).enters(&when("false")),
        pay_after("ok.complete").stage("in", "", task(plan(), "ok")),
        plan().stage("one", "", task(plan(), "ok")).stage("two", "", pay_after("ok.complete")),
    ] {
        let mut case = each(inside).run();
        assert_eq!(finish(&mut case, "ok3"), "ok1 ok2 pay3");
        assert_eq!(finish(&mut case, "ok1"), "ok2 pay1 pay3");
        assert_eq!(finish(&mut case, "pay1"), "ok2 pay3");
        assert_eq!(finish(&mut case, "ok2"), "pay2 pay3");
        assert_eq!(case.complete("pay").complete("pay").state.status(), Status::Completed);
    }
}

#[test]
fn an_event_keeps_to_its_instance_after_its_sub_stage_is_gone() {
    let inside = task(pay_after("ok.exit"), "stop").stage("in", "", task(plan(), "ok")).exits(&on("stop.complete"));
    assert_eq!(finish(&mut each(inside).run(), "stop2"), "ok1 ok3 pay2 stop1 stop3");
}

#[test]
fn a_stage_exits_only_on_its_own_child() {
    let mut case = each(task(task(plan(), "pay"), "reject")).exits(&on("reject.complete")).run();
    assert_eq!(finish(&mut case, "reject2"), "pay1 pay3 reject1 reject3");
}

#[test]
fn an_event_from_outside_reaches_every_instance() {
    let inside = plan().stage("in", "", pay_after("go.complete")).enters(&when("false"));
    assert_eq!(open(each(inside).human("go").run().complete("go")), "pay1 pay2 pay3");
}

#[test]
fn an_event_from_outside_does_not_begin_a_collection_without_its_elements() {
    let model = each(task(pay_after("go.complete"), "ok")).enters(&on("load.complete")).human("go").human("load");
    let mut case = model.run();
    assert_eq!(case.complete("go").pending(), "load");
    assert_eq!(open(case.complete("load")), "ok1 ok2 ok3");
}

#[test]
fn a_listener_goes_when_its_own_instance_has_no_use_for_it() {
    let mut case = each(task(plan().listener("stop"), "pay").exits(&on("stop.occur"))).run();
    assert_eq!(finish(&mut case, "pay2"), "pay1 pay3");
    assert_eq!((case.items().matches("each:").count(), case.items().matches("stop:").count()), (2, 2));
}
