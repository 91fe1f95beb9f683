//! Messages, signals and variable listeners.

use esteira_engine::{Command, Effect, Errand, Event, WaitKind};
use serde_json::json;

use crate::builder::{extensions, message, signal, start, start_on, timer};
use crate::instance::{time, variables};

fn event(name: &str, values: serde_json::Value) -> Event {
    Event { name: name.into(), variables: variables(values) }
}

#[test]
fn a_thrown_message_waits_as_an_errand_with_its_mapped_variables() {
    let content = extensions("<flowable:out source='n'/>") + &message("paid");
    let mut instance = start("s").throw("tell", &content).user("next").run_with(json!({"n": 1, "secret": 2}));
    let WaitKind::Job { errand, .. } = instance.state.wait(instance.wait("tell")).unwrap().kind else { panic!() };
    assert_eq!(errand, Some(&Errand::Message(event("paid", json!({"n": 1})))));
    assert_eq!(instance.trigger("tell").trace(), "s tell next…");
}

#[test]
fn a_catch_with_mappings_keeps_only_what_they_name() {
    let mut instance =
        start("s").catch("hear", &(extensions("<flowable:in source='a' target='b'/>") + &message("m"))).run();
    assert_eq!(instance.trigger_with("hear", json!({"a": 1, "c": 2})).variables(), json!({"b": 1}));
}

#[test]
fn an_event_that_does_not_interrupt_keeps_listening() {
    let process = start("s").user("work").on_event("sub", start_on("asked", false, &message("m")).user("answer"));
    assert_eq!(process.run().trigger("asked").trigger("asked").pending(), "work answer answer asked");
}

#[test]
fn an_event_gateway_takes_the_first_of_a_receive_task_and_a_timer() {
    let process =
        start("s").node("eventBasedGateway", "g", "", "").node("receiveTask", "r", "messageRef='m'", "").user("a");
    let mut instance = process.from("g").catch("late", &timer("timeDuration", "PT1H")).user("b").run();
    assert_eq!(instance.pending(), "r late");
    assert_eq!(instance.trigger("r").pending(), "a");
}

#[test]
fn a_signal_from_outside_reaches_only_what_was_listening_when_it_was_sent() {
    let mut instance = start("s").catch("hear", &signal("go")).catch("again", &signal("go")).user("next").run();
    let sent_at = |sent| Command::Signal { signal: event("go", json!({})), sent: time(sent), deferred: false };
    assert_eq!(instance.apply(sent_at("2027-03-10T11:59Z")).unwrap().pending(), "hear");
    instance.now = time("2027-03-10T13:00Z");
    assert_eq!(instance.apply(sent_at("2027-03-10T12:01Z")).unwrap().pending(), "again");
    assert_eq!(instance.apply(sent_at("2027-03-10T12:02Z")).unwrap().pending(), "next");
}

#[test]
fn a_thrown_signal_is_also_for_other_instances() {
    let instance =
        start("s").throw("tell", &(extensions("<flowable:out source='n'/>") + &signal("go"))).run_with(json!({"n": 1}));
    assert_eq!(instance.effects, [Effect::Broadcast(event("go", json!({"n": 1})))]);
}

#[test]
fn a_parallel_multiple_event_waits_for_all_of_its_triggers() {
    let both = message("m") + &timer("timeDuration", "PT1H");
    let process = |attributes| start("s").node("intermediateCatchEvent", "hear", attributes, &both).user("next");
    assert_eq!(process("").run().trigger("hear").pending(), "next");
    let mut instance = process("parallelMultiple='true'").run();
    assert_eq!(instance.trigger("hear").pending(), "hear");
    assert_eq!(instance.trigger("hear").pending(), "next");
}

#[test]
fn a_variable_listener_fires_on_its_kind_of_change() {
    let listener =
        extensions("<flowable:variableListenerEventDefinition variableName='n' variableChangeType='update'/>");
    let mut instance =
        start("s").user("a").user("b").user("c").from("s").catch("changed", &listener).user("seen").run();
    assert_eq!(instance.complete_with("a", json!({"n": 1})).pending(), "b");
    assert_eq!(instance.complete_with("b", json!({"n": 2})).pending(), "c seen");
}

#[test]
fn an_async_signal_keeps_its_scope_open_until_it_has_arrived() {
    let process = start("s").throw("tell", "<signalEventDefinition signalRef='go' flowable:async='true'/>").end("e");
    let mut instance = process.on_event("sub", start_on("hear", false, &signal("go")).user("handle")).run();
    let job = instance.state.waits().find(|wait| wait.due().is_some()).unwrap().id;
    assert_eq!(instance.apply(Command::trigger(job)).unwrap().pending(), "handle");
}
