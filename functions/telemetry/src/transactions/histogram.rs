//! Durations in buckets that add up across hours. A percentile is exact below 128 ms, and within 1% above.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The leading bits of a duration that its bucket keeps.
const PRECISION: u32 = 7;
const BUCKETS_A_DOUBLING: u32 = 1 << (PRECISION - 1);

/// Of milliseconds.
#[derive(Default, Serialize, Deserialize)]
pub struct Histogram {
    buckets: BTreeMap<u32, u64>,
    /// The shortest and the longest.
    bounds: Option<(u32, u32)>,
}

impl Histogram {
    pub fn add(&mut self, duration: u32) {
        let dropped = (u32::BITS - duration.leading_zeros()).saturating_sub(PRECISION);
        *self.buckets.entry(dropped * BUCKETS_A_DOUBLING + (duration >> dropped)).or_default() += 1;
        self.widen((duration, duration));
    }

    pub fn merge(&mut self, other: &Self) {
        other.buckets.iter().for_each(|(bucket, count)| *self.buckets.entry(*bucket).or_default() += count);
        other.bounds.into_iter().for_each(|bounds| self.widen(bounds));
    }

    pub fn count(&self) -> u64 {
        self.buckets.values().sum()
    }

    pub fn longest(&self) -> Option<u32> {
        self.bounds.map(|(_, longest)| longest)
    }

    /// By nearest rank. None when it is empty.
    pub fn percentile(&self, percent: u64) -> Option<u32> {
        let (rank, mut reached) = (self.count().saturating_mul(percent).div_ceil(100), 0);
        let (bucket, _) = self.buckets.iter().find(|(_, count)| {
            reached += **count;
            reached >= rank
        })?;
        let dropped = (bucket / BUCKETS_A_DOUBLING).saturating_sub(1);
        let middle = ((bucket - dropped * BUCKETS_A_DOUBLING) << dropped) + (1 << dropped) / 2;
        self.bounds.map(|(shortest, longest)| middle.max(shortest).min(longest))
    }

    fn widen(&mut self, (low, high): (u32, u32)) {
        self.bounds =
            Some(self.bounds.map_or((low, high), |(shortest, longest)| (shortest.min(low), longest.max(high))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(durations: impl IntoIterator<Item = u32>) -> Histogram {
        let mut histogram = Histogram::default();
        durations.into_iter().for_each(|duration| histogram.add(duration));
        histogram
    }

    #[test]
    fn a_percentile_is_exact_when_short_and_within_one_percent_when_long() {
        for duration in (0..5_000).chain((5_000..u32::MAX).step_by(999_983)).chain([u32::MAX]) {
            let error = of([0, duration, u32::MAX]).percentile(50).unwrap().abs_diff(duration);
            assert!(error <= duration / 128, "{duration} is off by {error}");
        }
    }

    #[test]
    fn merging_equals_adding_everything_to_one() {
        let (mut merged, whole) = (of(1..=400), of(1..=1_000));
        merged.merge(&of(401..=1_000));
        assert_eq!((merged.buckets, merged.bounds), (whole.buckets, whole.bounds));
    }
}
