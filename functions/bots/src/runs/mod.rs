//! A run is one piece of work for a bot: queued, claimed by one agent, then ended. It is never offered twice.

mod lifecycle;
mod logs;
mod records;
mod routes;
mod service;
mod silence;
pub mod steps;
mod views;

pub use lifecycle::{NewRun, StepRunEnded, end};
pub use logs::{LogLevel, LogLine, append_logs};
pub use records::{Claim, Origin, Progress, QUEUE, Queued, Run, RunError, RunId, RunParams, RunStatus, TASK_QUEUE};
pub use routes::routes;
pub use service::{Runs, require_run, run_not_found};
pub use silence::check_silence;
