//! A run is one piece of work for a bot: queued, claimed by one agent, then ended. It is never offered twice:
//! whatever tries the work again is a new run.

mod concurrency;
mod deadlines;
mod lifecycle;
mod logs;
mod records;
mod request;
mod routes;
mod service;
pub mod steps;
mod views;

pub use concurrency::KeySlot;
pub use deadlines::check_run;
pub use lifecycle::{Deduplication, StepRunEnded, end, enqueue, fail_and_retry, let_agent_go};
pub use logs::{LogLine, append_logs, log_problem};
pub use records::{Claim, Gate, Origin, Progress, Queued, Run, RunError, RunId, RunParams, RunStatus, queue_of};
pub use request::NewRun;
pub use routes::routes;
pub use service::{Runs, require_run, run_not_found};
