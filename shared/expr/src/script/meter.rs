//! What one script has used of its step's work and processor time. It lives on the script's thread.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

pub(super) struct Meter {
    allowed: Usage,
    work: Cell<usize>,
    /// The thread's processor time when the script's own code began.
    start: Cell<Option<Duration>>,
    /// The time cannot run out before this, which is cheaper to ask for.
    next_look: Cell<Instant>,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub(super) work: usize,
    pub(super) time: Duration,
}

impl Meter {
    pub(super) fn new(allowed: Usage) -> Self {
        Self { allowed, work: Cell::new(0), start: Cell::new(None), next_look: Cell::new(Instant::now()) }
    }

    /// Setting the interpreter up has a fixed price in work, and so is not timed.
    pub(super) fn start_clock(&self) {
        self.start.set(Some(processor_time()));
    }

    pub(super) fn used(&self) -> Usage {
        let time = self.start.get().map(|start| processor_time().saturating_sub(start));
        Usage { work: self.work.get(), time: time.unwrap_or_default() }
    }

    /// Once it has failed, it always does.
    pub(super) fn spend(&self, amount: usize) -> rquickjs::Result<()> {
        self.work.set(self.work.get().saturating_add(amount));
        (self.work.get() <= self.allowed.work && self.has_time()).then_some(()).ok_or(rquickjs::Error::Unknown)
    }

    fn has_time(&self) -> bool {
        let now = Instant::now();
        if now < self.next_look.get() {
            return true;
        }
        let left = self.allowed.time.saturating_sub(self.used().time);
        self.next_look.set(now.checked_add(left).unwrap_or(now));
        !left.is_zero()
    }
}

/// Unlike the wall clock, it does not run while a busy machine serves others.
fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
