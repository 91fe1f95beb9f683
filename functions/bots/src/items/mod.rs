//! Items are what a run delivered, one for each invoice or file. An id counts once, however often it is sent.
//!
//! A batch, the buckets that hold its ids and the run's counters change in one commit.

mod buckets;
mod export;
mod records;
mod routes;
mod service;

pub use buckets::Bucket;
pub use records::{Item, ItemCounts, ItemTotals};
pub use routes::{agent_routes, app_routes};
pub use service::{Items, slice};
