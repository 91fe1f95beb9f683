//! What an adapter provides: records, large objects, and a way to wake workers.

mod blobs;
mod dispatcher;
mod store;

pub use blobs::Blobs;
pub use dispatcher::{Dispatcher, Lane, Wake};
pub use store::{Action, Commit, Condition, Item, Key, Query, Rows, Store, Version, Write, limits};
