use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use uuid::Uuid;

use crate::random;

/// The source of the time, in whole milliseconds, and of the ids that sort by it.
#[derive(Clone, Default)]
pub struct Clock(Arc<Shared>);

#[derive(Default)]
struct Shared {
    manual: Option<AtomicI64>,
    last_id: AtomicU64,
}

impl Clock {
    pub fn system() -> Self {
        Self::default()
    }

    /// A clock that stands still until `advance` moves it.
    pub fn manual(start: Timestamp) -> Self {
        Self(Arc::new(Shared { manual: Some(start.as_millisecond().into()), last_id: 0.into() }))
    }

    /// Move a manual clock. The system clock ignores it.
    pub fn advance(&self, by: Duration) {
        if let Some(manual) = &self.0.manual {
            manual.store(later(self.now(), by).as_millisecond(), Relaxed);
        }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(self.milliseconds()).unwrap_or(Timestamp::MAX)
    }

    /// A version 7 UUID. Those of one clock sort in the order they were made, even within a millisecond.
    pub fn new_id<Id: From<Uuid>>(&self) -> Id {
        let floor = self.milliseconds().unsigned_abs() << 12;
        let next = |last: u64| floor.max(last + 1);
        let (Ok(last) | Err(last)) = self.0.last_id.fetch_update(Relaxed, Relaxed, |last| Some(next(last)));
        let tick = next(last);
        let high = (tick >> 12) << 16 | 0x7000 | tick & 0xfff;
        let low = (random::bits() as u64) >> 2 | 1 << 63;
        Uuid::from_u64_pair(high, low).into()
    }

    fn milliseconds(&self) -> i64 {
        self.0.manual.as_ref().map_or_else(|| Timestamp::now().as_millisecond(), |manual| manual.load(Relaxed))
    }
}

/// `time + by`, stopping at the end of time instead of failing.
pub fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}

/// Counted from 1970.
pub fn hour_of(time: Timestamp) -> u32 {
    u32::try_from(time.as_second() / 3_600).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_made_in_one_millisecond_keep_their_order() {
        let clock = Clock::manual(Timestamp::constant(1_800_000_000, 0));
        let ids: Vec<Uuid> = (0..10_000).map(|_| clock.new_id()).collect();
        assert!(ids.is_sorted_by(|earlier, later| earlier < later));
        assert!(ids.iter().all(|id| id.get_version_num() == 7));
    }
}
