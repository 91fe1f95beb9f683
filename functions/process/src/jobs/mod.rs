//! What an instance waits for besides people: timers and bot runs.
//!
//! Workers end these waits. When the model fails there, nobody is on the line to be told, so it becomes a failed job.

mod records;
mod routes;
mod service;
mod views;
mod work;

pub use records::derive;
pub use routes::routes;
pub use service::Jobs;
