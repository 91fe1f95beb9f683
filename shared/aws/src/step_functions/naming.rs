//! Step Functions runs each name once, so the name decides when a row gets another execution.

use esteira_core::secret::digest;
use esteira_store::ports::Wake;
use jiff::Timestamp;

/// In minutes. Replacements slow down to this, so that an outage or a backlog is not made worse by them.
const LONGEST_ROUND: u64 = 16;

/// A row that is on time always has one name, even after a retry has moved its time. A row that is overdue has
/// lost its execution, and gets a new name after 1, 2, 4, 8 and 16 minutes, then every 16.
pub fn execution(row: &Wake, now: Timestamp) -> String {
    let mut name = digest(format!("{}\n{}", row.key.partition, row.key.sort));
    // Names take 80 characters.
    name.truncate(40);
    let round = match u64::try_from(now.duration_since(row.due).as_mins()) {
        Ok(0) | Err(_) => return name,
        Ok(minutes @ ..LONGEST_ROUND) => 1 << minutes.ilog2(),
        Ok(minutes) => minutes - minutes % LONGEST_ROUND,
    };
    format!("{name}-{}-{round}", row.due.as_second())
}

#[cfg(test)]
mod tests {
    use esteira_store::ports::{Key, Lane};
    use jiff::SignedDuration;

    use super::*;

    const DUE: Timestamp = Timestamp::constant(1_800_000_000, 0);

    fn row(sort: &str, due: Timestamp) -> Wake {
        Wake { key: Key { partition: "/_/!due/1".into(), sort: sort.into() }, lane: Lane::Engine, due }
    }

    #[test]
    fn an_overdue_row_is_renamed_ever_less_often() {
        let name = |minutes| execution(&row("a", DUE), DUE + SignedDuration::from_mins(minutes));
        let renamed: Vec<_> = (-2_000..70).filter(|minutes| name(*minutes) != name(minutes - 1)).collect();
        assert_eq!(renamed, [1, 2, 4, 8, 16, 32, 48, 64]);
    }

    #[test]
    fn a_retry_keeps_its_execution_and_is_replaced_under_a_new_name() {
        let (retry, minute) = (DUE + SignedDuration::from_mins(10), SignedDuration::from_mins(1));
        assert_eq!(execution(&row("a", retry), retry), execution(&row("a", DUE), DUE));
        assert_ne!(execution(&row("a", retry), retry + minute), execution(&row("a", DUE), DUE + minute));
        assert_ne!(execution(&row("b", DUE), DUE), execution(&row("a", DUE), DUE));
    }

    #[test]
    fn the_longest_name_is_one_that_step_functions_takes() {
        let name = execution(&row(&"ç /".repeat(250), Timestamp::MIN), Timestamp::MAX);
        assert!(name.len() <= 80 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "{name}");
    }
}
