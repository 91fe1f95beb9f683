//! Monitors: jobs that check in, and the watch for one that fails, hangs or does not come.

mod check_ins;
mod protocol;
mod records;
mod routes;
mod service;
mod views;
mod watch;

pub use check_ins::CheckIn;
pub use protocol::CheckInPayload;
pub use records::Monitor;
pub use routes::routes;
pub use service::Monitors;
pub use watch::check_monitor;
