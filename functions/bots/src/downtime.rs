//! Silence that we could not have heard is not an agent's fault.

use std::time::Duration;

use esteira_core::later;
use jiff::Timestamp;

/// Sweeps come every minute, so a check this late means that the installation was down.
const LATE: Duration = Duration::from_secs(5 * 60);

/// Since when agents have been able to reach us, as seen by a check that was `due` and runs `now`.
pub fn listening_since(reachable_since: Timestamp, due: Timestamp, now: Timestamp) -> Timestamp {
    if later(due, LATE) < now { now } else { reachable_since }
}
