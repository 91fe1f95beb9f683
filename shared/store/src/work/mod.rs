//! Work is a row: whatever must happen later is committed with the change that caused it.
//!
//! A worker leases the row, runs its handler and removes it. A handler that fails is tried again, for ever,
//! at growing intervals, so a wake-up that is doubled, late or lost changes nothing.

mod job;
pub(crate) mod row;
mod workers;

use esteira_core::KeyPart;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use job::{BUSY, Job, LEASE_LOST};
pub use workers::{Outcome, Workers};

use crate::ports::Lane;

/// A small description of something to do. What it acts on stays in records.
pub trait Work: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Part of the stored format: never rename it.
    const KIND: &'static str;
    const LANE: Lane;

    /// Tells it from other work of its kind that is due at the same moment.
    fn name(&self) -> impl KeyPart;
}
