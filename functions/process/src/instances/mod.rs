//! An instance is one record: the engine's state, and what the platform keeps around it.
//! Its tasks, timers and failed jobs are rows derived from that record, so they cannot disagree with it.

mod access;
mod ids;
mod records;
mod routes;
mod service;
mod views;

pub use access::{Viewer, require_instance};
pub use ids::{InstanceId, TokenRef};
pub use records::{BotStep, FailedJob, Instance, Stage, StartReceipt};
pub use routes::routes;
pub use service::{Instances, Start};
pub use views::{InstanceDetail, InstanceFilter, InstanceView};
