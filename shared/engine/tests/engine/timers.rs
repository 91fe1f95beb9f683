use esteira_engine::{Command, Status, Variables};
use serde_json::json;

use crate::builder::{start, timer};
use crate::instance::{Instance, time};

fn reminded(cycle: &str) -> Instance {
    start("s").user("u").boundary("tick", "u", false, &timer("timeCycle", cycle)).task("remind").run()
}

/// Fires the cycle on time until it stops, five times at most.
fn firings(cycle: &str) -> Vec<String> {
    let mut instance = reminded(cycle);
    let fire = || {
        instance.state.waits().next()?;
        instance.now = instance.due("tick");
        Some(instance.trigger("tick").now.strftime("%m-%d %H:%M").to_string())
    };
    std::iter::from_fn(fire).take(5).collect()
}

#[test]
fn dates_and_durations_are_read_in_the_tenants_zone() {
    for (tag, text, due) in [
        ("timeDuration", "PT90M", "2027-03-10T13:30Z"),
        ("timeDuration", "P7D", "2027-03-17T11:00Z"),
        ("timeDuration", "PT${hours}H", "2027-03-10T14:00Z"),
        ("timeDate", "2027-07-01T09:00:00", "2027-07-01T13:00Z"),
        ("timeDate", "2027-07-01", "2027-07-01T04:00Z"),
        ("timeDate", "2020-07-01T09:00:00-03:00", "2020-07-01T12:00Z"),
        ("timeCycle", "R/PT1H", "2027-03-10T13:00Z"),
    ] {
        let mut instance = start("s").catch("t", &timer(tag, text)).end("e").run_with(json!({"hours": 2}));
        assert_eq!(instance.due("t"), time(due), "{text}");
        assert_eq!(instance.trigger("t").state.status(), Status::Completed);
    }
}

#[test]
fn a_timer_whose_expression_is_not_a_time_fails_by_name() {
    for value in [json!("amanhã"), json!(null), json!(5), json!("P19998Y")] {
        let failure = start("s").catch("t", &timer("timeDate", "${when}")).failure(json!({"when": value}));
        assert_eq!((failure.code, failure.element_id.as_deref()), ("invalid_value", Some("t")));
    }
}

#[test]
fn an_interrupting_timer_cancels_its_activity_and_a_finished_activity_drops_its_timer() {
    let process =
        start("s").user("u").end("e").boundary("late", "u", true, &timer("timeDuration", "P1D")).end("gave-up");
    assert_eq!(process.run().trigger("late").trace(), "s u✗ late gave-up");
    assert_eq!(process.run().complete("u").pending(), "");
}

#[test]
fn a_rearmed_cycle_has_a_new_id_so_a_duplicate_wake_up_finds_nothing() {
    let mut instance = reminded("R/PT1H");
    let wait = instance.wait("tick");
    assert_eq!(instance.trigger("tick").trace(), "s u… tick remind");
    assert_eq!(instance.refusal(Command::Trigger { wait, variables: Variables::new() }).code, "wait_not_found");
    assert_eq!(instance.due("tick"), time("2027-03-10T14:00Z"));
}

#[test]
fn a_cycle_stops_at_its_count_or_its_end() {
    assert_eq!(firings("R2/PT1H"), ["03-10 13:00", "03-10 14:00"]);
    assert_eq!(firings("R/PT1H/2027-03-10T14:00Z"), ["03-10 13:00", "03-10 14:00"]);
    assert_eq!(firings("R2/2027-04-01T00:00Z/PT1H"), ["04-01 00:00", "04-01 01:00"]);
    assert_eq!(firings("R0/PT1H"), [""; 0]);
}

#[test]
fn a_cycle_anchored_in_the_past_fires_at_its_next_slot() {
    assert_eq!(reminded("R/1970-01-01T00:00Z/PT1S").due("tick"), time("2027-03-10T12:00:01Z"));
    assert_eq!(firings("R4/2027-03-10T09:30Z/PT1H"), ["03-10 12:30"]);
}

#[test]
fn a_cycle_keeps_its_hour_across_daylight_saving_and_its_day_across_short_months() {
    assert_eq!(firings("R2/2027-03-13T09:00/P1D"), ["03-13 14:00", "03-14 13:00"]);
    assert_eq!(firings("R3/2027-03-31T09:00/P1M"), ["03-31 13:00", "04-30 13:00", "05-31 13:00"]);
}

#[test]
fn a_late_cycle_fires_once_and_not_for_each_missed_slot() {
    let mut instance = reminded("R/PT1H");
    instance.now = time("2027-03-11T12:10Z");
    assert_eq!(instance.trigger("tick").due("tick"), time("2027-03-11T13:00Z"));
}

#[test]
fn a_cron_cycle_is_quartz_and_may_name_its_zone_and_its_end() {
    let slots = |cycle: &str| {
        let definition = format!("<timerEventDefinition>{cycle}</timerEventDefinition>");
        let mut instance = start("s").user("work").boundary("tick", "work", false, &definition).run();
        let mut slots = Vec::new();
        while slots.len() < 3 && instance.pending().contains("tick") {
            instance.now = instance.due("tick");
            slots.push(instance.trigger("tick").now.strftime("%d %H:%M").to_string());
        }
        slots
    };
    // Day 1 is Sunday, the 14th, when New York's clocks go forward.
    assert_eq!(slots("<timeCycle>0 0 9 ? * 1,7</timeCycle>"), ["13 14:00", "14 13:00", "20 13:00"]);
    assert_eq!(slots("<timeCycle>0 0/20 9 * * ? [America/Manaus]</timeCycle>"), ["10 13:00", "10 13:20", "10 13:40"]);
    assert_eq!(
        slots("<timeCycle>R/2027-03-13T09:00[America/Manaus]/P1D</timeCycle>"),
        ["13 13:00", "14 13:00", "15 13:00"]
    );
    assert_eq!(slots("<timeCycle flowable:endDate='2027-03-12'>0 0 9 * * ?</timeCycle>"), ["10 14:00", "11 14:00"]);
}
