//! Storage, written once on DynamoDB's model.
//!
//! Adapters implement the `ports`. Features use the rest: they declare a [`Record`] with the list rows and
//! work rows that follow from it, read through a [`Db`], and change things in a [`Tx`] inside [`retry`].

mod audit;
mod db;
mod derived;
mod envelope;
mod files;
mod format;
mod keys;
mod list;
mod messages;
mod outbox;
mod page;
mod patch;
pub mod ports;
mod record;
mod retry;
mod scan;
mod sequence;
mod spill;
pub mod trail;
mod tx;
pub mod work;

pub use audit::Audit;
pub use db::{Adapters, Db, Storage};
pub use derived::Derived;
pub use files::{File, SignedPut, URL_LIFE};
pub use list::{Index, List, Order};
pub use messages::{Consumers, Message};
pub use page::{Page, PageRequest, Window};
pub use record::{Record, Stored};
pub use retry::{Backoff, retry};
pub use sequence::Sequence;
pub use tx::Tx;
