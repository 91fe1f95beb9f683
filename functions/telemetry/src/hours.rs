//! Series by the hour.

use std::ops::RangeInclusive;

use esteira_core::hour_of;
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::IntoParams;

pub const HOURS_KEPT: u32 = 30 * 24;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LastHours {
    /// The present hour included. 24 by default; more than 720 gives 720.
    hours: Option<u32>,
}

impl LastHours {
    pub fn until(&self, now: Timestamp) -> RangeInclusive<u32> {
        last(self.hours.unwrap_or(24).clamp(1, HOURS_KEPT), now)
    }
}

/// The hours that a series still holds.
pub fn kept(now: Timestamp) -> RangeInclusive<u32> {
    last(HOURS_KEPT, now)
}

fn last(hours: u32, now: Timestamp) -> RangeInclusive<u32> {
    (hour_of(now) + 1).saturating_sub(hours)..=hour_of(now)
}

pub fn start_of(hour: u32) -> Timestamp {
    Timestamp::from_second(i64::from(hour) * 3_600).unwrap_or(Timestamp::MAX)
}
