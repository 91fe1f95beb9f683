//! What an instance waits for besides people: timers, jobs, messages, signals and bot runs.
//!
//! Workers end most of these waits. When the model fails there, nobody is on the line to be told, so it becomes a failed job.

mod detached;
mod records;
mod routes;
mod service;
mod views;
mod work;

pub use records::{FailedJob, derive};
pub use routes::routes;
pub use service::Jobs;
