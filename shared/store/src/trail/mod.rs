//! The audit log: who changed which records, with which credential.
//!
//! No use case writes it, so none can forget to. The HTTP layer runs each request `during` a note of who sent it, and
//! every commit of records made meanwhile carries its own entry: a change and its entry land together or not at all.

mod entry;
mod reading;
mod recorder;
mod request;

pub use entry::{Actor, Change, Entry, Verb, Via};
pub use reading::{Entries, Filter};
pub(crate) use recorder::Recorder;
pub use request::{Request, acting, also_in_tenant, during, note, omit, only_in_tenant, veil};
