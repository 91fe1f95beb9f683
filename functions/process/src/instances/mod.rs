//! An instance and those that it has called are one record: the engine's state, and what the platform keeps around it.
//! Its tasks, timers and failed jobs are rows derived from that record, so they cannot disagree with it.

mod access;
mod calls;
mod ids;
mod intake;
mod receipts;
mod records;
mod routes;
mod service;
mod views;

pub use access::{Viewer, require_instance};
pub use calls::{EndedCalls, Part};
pub use ids::{InstanceId, InstanceRef, TokenRef};
pub use receipts::{Once, Receipt, idempotency_key};
pub use records::{Instance, Origin, Stage};
pub use routes::routes;
pub use service::{Instances, Start};
pub use views::{InstanceDetail, InstanceFilter, InstanceView};
