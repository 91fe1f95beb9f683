use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A count that starts again every `SECONDS`.
#[derive(Default, Serialize, Deserialize)]
pub struct Pace<const SECONDS: i64> {
    window: i64,
    count: usize,
}

impl<const SECONDS: i64> Pace<SECONDS> {
    pub fn so_far(&self, now: Timestamp) -> usize {
        if self.window == now.as_second() / SECONDS { self.count } else { 0 }
    }

    pub fn add(&mut self, now: Timestamp, more: usize) {
        *self = Self { window: now.as_second() / SECONDS, count: self.so_far(now).saturating_add(more) };
    }
}
