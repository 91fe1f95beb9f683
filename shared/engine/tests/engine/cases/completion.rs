use esteira_engine::{Command, Status};
use serde_json::json;

use super::builder::{Stage, on, plan, when};
use crate::builder::extensions;

/// Whether a stage with a task and this other item completes with the task.
fn completes(attributes: &str, other: Stage) -> bool {
    plan().stage("s", attributes, other.human("work")).run().complete("work").state.status() == Status::Completed
}

#[test]
fn a_stage_waits_for_optional_items_unless_it_completes_automatically() {
    let optional = || plan().human("extra").manual();
    assert!(!completes("", optional()));
    assert!(completes("autoComplete='true'", optional()));
    assert!(!completes("flowable:autoCompleteCondition='${1 > 2}' autoComplete='true'", optional()));
    assert!(!completes("autoComplete='true'", optional().required()));
    assert!(!completes("autoComplete='true'", plan().human("extra")));
}

#[test]
fn rules_say_which_items_a_stage_does_not_wait_for() {
    let neutral = extensions("<flowable:completionNeutralRule/>");
    let (available, enabled) = (|| plan().human("x").enters(&when("false")), || plan().human("x").manual());
    assert!(completes("", available().rule(&neutral)));
    assert!(!completes("", available().rule(&neutral).required()));
    assert!(!completes("", enabled().rule(&neutral)));
    assert!(completes("", available().ignored("ignoreIfAvailable")));
    assert!(!completes("", enabled().ignored("ignoreIfAvailable")));
    assert!(completes("", enabled().ignored("ignoreIfAvailableOrEnabled")));
    assert!(completes("", plan().human("x").ignored("ignore")));
}

#[test]
fn a_repeating_item_can_be_waited_for_only_the_first_time() {
    let model = plan().human("a").manual().repeats("", "true").ignored("ignoreAfterFirstCompletion").human("b");
    assert_eq!(model.run().complete("b").items(), "a:enabled");
    assert_eq!(model.run().trigger("a").complete("a").complete("b").state.status(), Status::Completed);
}

#[test]
fn a_milestone_sets_its_variable_and_occurs() {
    let model = plan().human("a").add("milestone", "m", "flowable:milestoneVariable='reached'", "");
    let mut case = model.enters(&on("a.complete")).human("b").enters(&on("m.occur")).run();
    assert_eq!((case.complete("a").trace(), case.variables()), ("a m b…".into(), json!({"reached": true})));
}

#[test]
fn the_items_of_a_plan_fragment_belong_to_the_stage_around_it() {
    let fragment = "<planItem id='a.i' definitionRef='a'/>";
    let mut case = plan().add("planFragment", "f", "", fragment).raw("<humanTask id='a'/>").run();
    assert_eq!(case.items(), "a:active");
    assert_eq!(case.complete("a").state.status(), Status::Completed);
}

#[test]
fn lifecycle_listeners_see_each_change_of_state_and_a_cancellation() {
    let log = |states: &str, word: &str| {
        format!(r#"<flowable:planItemLifecycleListener {states} expression="${{log.add('{word}')}}"/>"#)
    };
    let listeners =
        log("sourceState='enabled' targetState='active'", "began") + &log("targetState='terminated'", "cut");
    let mut case = plan().add("humanTask", "a", "", &extensions(&listeners)).manual().run_with(json!({"log": []}));
    assert_eq!(case.trigger("a").apply(Command::Cancel).unwrap().variables(), json!({"log": ["began", "cut"]}));
    assert_eq!((case.items(), case.trace()), (String::new(), "a✗".into()));
}
