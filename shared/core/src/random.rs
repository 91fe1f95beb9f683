//! Randomness for ids, versions and jitter. A simulation can seed it, so secrets never come from here.

use std::cell::RefCell;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

thread_local! {
    static GENERATOR: RefCell<StdRng> = RefCell::new(rand::make_rng());
}

pub fn bits() -> u128 {
    GENERATOR.with_borrow_mut(|generator| generator.random())
}

/// A number in `0..bound`, or 0 when that range is empty.
pub fn below(bound: usize) -> usize {
    GENERATOR.with_borrow_mut(|generator| generator.random_range(0..bound.max(1)))
}

/// Make this thread's sequence repeatable.
pub fn seed(seed: u64) {
    GENERATOR.set(StdRng::seed_from_u64(seed));
}
