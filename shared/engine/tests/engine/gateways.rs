//! Inclusive and event-based gateways, and when an exclusive one chooses.

use esteira_engine::Status;
use serde_json::json;

use crate::builder::{Process, condition, start, timer};

fn two_of_three() -> Process {
    let process = start("s").inclusive("fork").user("a").inclusive("join").user("after");
    process.from("fork").when("${true}").user("b").to("join").from("fork").when("${false}").user("c").to("join")
}

#[test]
fn an_inclusive_join_waits_only_for_the_branches_that_were_taken() {
    let mut instance = two_of_three().run();
    assert_eq!(instance.complete("a").pending(), "b");
    assert_eq!(instance.complete("b").pending(), "after");
    assert_eq!(instance.complete("after").state.status(), Status::Completed);
}

#[test]
fn an_inclusive_join_is_looked_at_again_when_a_branch_leaves_by_a_boundary_event() {
    let mut instance = two_of_three().boundary("late", "b", true, &timer("timeDuration", "P1D")).user("other").run();
    assert_eq!(instance.complete("a").trigger("late").pending(), "other after");
}

#[test]
fn an_inclusive_join_waits_for_a_token_that_may_come_by_a_boundary_event() {
    let process = two_of_three().from("fork").user("d").boundary("late", "d", true, &timer("timeDuration", "P1D"));
    let mut instance = process.to("join").run();
    assert_eq!(instance.complete("a").complete("b").pending(), "d late");
    assert_eq!(instance.complete("d").pending(), "after");
}

#[test]
fn an_inclusive_join_waits_for_a_token_that_could_also_come_by_a_filled_flow() {
    let process = two_of_three().boundary("late", "b", false, &timer("timeDuration", "P1D")).to("a");
    assert_eq!(process.run().complete("a").pending(), "b late");
}

#[test]
fn an_exclusive_gateway_chooses_before_the_next_branch_runs() {
    let process = start("s").exclusive("g").when("${n == 0}").user("before").from("g").user("after");
    assert_eq!(process.from("s").set("t", "n", "${1}").run_with(json!({"n": 0})).pending(), "before");
}

#[test]
fn the_first_event_after_an_event_gateway_takes_the_token() {
    let process = start("s").node("eventBasedGateway", "g", "", "").catch("late", &timer("timeDuration", "P1D"));
    let process = process.user("chase").from("g").catch("paid", &condition("${ok}")).user("ship").from("s").user("u");
    assert_eq!(process.run().trigger("late").complete_with("u", json!({"ok": true})).pending(), "chase");
    assert_eq!(process.run().complete_with("u", json!({"ok": true})).pending(), "ship");
}

#[test]
fn a_complex_gateway_in_a_loop_resets_for_its_own_token() {
    let first = "<activationCondition>${activationCount >= 1}</activationCondition>";
    let process =
        start("s").exclusive("x").when("${left}").task("a").node("complexGateway", "c", "", first).user("ask").to("x");
    let mut instance = process.from("x").when("${!left}").task("b").to("c").run_with(json!({"left": true}));
    assert_eq!(instance.complete_with("ask", json!({"left": false})).pending(), "ask");
}
