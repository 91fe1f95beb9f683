use crate::builder::{Process, start, times};

const ALL: &str = "<compensateEventDefinition/>";
const CANCEL: &str = "<cancelEventDefinition/>";

fn bookings(id: &str) -> Process {
    start(id).task("a").task("b").undone_by("a", "task", "undoA", "").undone_by("b", "userTask", "undoB", "")
}

#[test]
fn handlers_start_in_reverse_order_run_once_and_are_waited_for() {
    let mut instance = bookings("s").throw("undo", ALL).throw("again", ALL).run();
    assert_eq!(instance.trace(), "s a b undo… undoB… undoA");
    assert_eq!(instance.complete("undoB").trace(), "s a b undo undoB undoA again");
}

#[test]
fn a_throw_may_name_one_activity_and_need_not_wait() {
    let one = "<compensateEventDefinition activityRef='b' waitForCompletion='false'/>";
    assert_eq!(bookings("s").throw("undo", one).user("after").run().trace(), "s a b undo undoB… after…");
}

#[test]
fn each_iteration_of_a_completed_subprocess_is_undone_with_its_own_variables() {
    let inside = start("in").raw(&times(2, true)).task("a").undone_by("a", "userTask", "u", "name='${loopCounter}'");
    let instance = start("s").subprocess("sub", inside).throw("undo", ALL).run();
    assert_eq!(instance.state.tasks().filter_map(|(_, task)| task.name.as_deref()).collect::<Vec<_>>(), ["1", "0"]);
}

#[test]
fn a_cancelled_transaction_stops_compensates_and_then_leaves_by_its_boundary() {
    let inside = bookings("in").user("decide").end_with("cancel", CANCEL).from("in").user("busy");
    let process = start("s").scope("transaction", "tx", inside).user("committed");
    let mut instance = process.boundary("b.tx", "tx", true, CANCEL).user("cancelled").run();
    assert_eq!(instance.complete("decide").pending(), "undoB");
    assert_eq!(instance.complete("undoB").pending(), "cancelled");
}

#[test]
fn a_compensation_event_subprocess_decides_what_is_undone_in_its_subprocess() {
    let undo = "<compensateEventDefinition/>";
    let handler = crate::builder::start_on("asked", true, undo).user("tell").throw("inner", undo);
    let inside = start("in").task("book").undone_by("book", "userTask", "unbook", "").on_event("handler", handler);
    let mut instance = start("s").subprocess("sub", inside).throw("undo", undo).user("next").run();
    assert_eq!(instance.pending(), "tell");
    assert_eq!(instance.complete("tell").pending(), "unbook");
    assert_eq!(instance.complete("unbook").pending(), "next");
}
