//! What an adapter provides: records, large objects, a queue, and a way to wake workers.

mod blobs;
mod dispatcher;
mod queue;
mod store;

pub use blobs::Blobs;
pub use dispatcher::{Dispatcher, Lane, Wake};
pub use queue::Queue;
pub use store::{Action, Commit, Condition, Item, Key, Query, Rows, Store, Version, Write, limits};
