//! The state of an execution: the state machine waits for `at`, then hands this to the engine worker.

use esteira_store::ports::{Key, Wake};
use esteira_store::work::Outcome;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// An execution ends after this many, long before its history is full. The sweep replaces it if the row still needs one.
const MOST_TURNS: u32 = 100;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub key: Key,
    at: Timestamp,
    taken: u32,
    done: bool,
}

impl Turn {
    pub(super) fn first(row: Wake, now: Timestamp) -> Self {
        let at = if row.due <= now { whole_second(row.due, 0) } else { whole_second(row.due, 999) };
        Self { key: row.key, at, taken: 0, done: false }
    }

    /// What the worker answers.
    pub fn after(self, outcome: Outcome) -> Self {
        let taken = self.taken.saturating_add(1);
        match outcome {
            Outcome::Later(due) if taken < MOST_TURNS => Self { at: whole_second(due, 999), taken, ..self },
            _ => Self { taken, done: true, ..self },
        }
    }
}

/// A Wait state drops fractions of a second, so a time to come is rounded up: the worker would be called early.
fn whole_second(time: Timestamp, spare_milliseconds: i64) -> Timestamp {
    Timestamp::from_second((time.as_millisecond() + spare_milliseconds).max(0) / 1_000).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use esteira_store::ports::Lane;

    use super::*;

    const SECOND: Timestamp = Timestamp::constant(1_800_000_000, 0);
    const WITHIN: Timestamp = Timestamp::constant(1_800_000_000, 1_000_000);
    const NEXT: Timestamp = Timestamp::constant(1_800_000_001, 0);

    fn first(due: Timestamp, now: Timestamp) -> Turn {
        Turn::first(Wake { key: Key { partition: "p".into(), sort: "s".into() }, lane: Lane::Engine, due }, now)
    }

    #[test]
    fn work_that_is_due_does_not_wait_and_other_work_is_never_early() {
        assert_eq!(first(WITHIN, WITHIN).at, SECOND);
        assert_eq!(first(WITHIN, SECOND).at, NEXT);
        assert_eq!(first(SECOND, SECOND).after(Outcome::Later(WITHIN)).at, NEXT);
    }

    #[test]
    fn an_execution_ends_with_its_row_or_after_its_last_turn() {
        assert!(first(SECOND, SECOND).after(Outcome::Done).done);
        let mut turn = first(SECOND, SECOND);
        while !turn.done {
            turn = turn.after(Outcome::Later(NEXT));
        }
        assert_eq!(turn.taken, MOST_TURNS);
    }
}
