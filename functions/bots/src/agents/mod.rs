//! What a bot's agents call to claim runs and report on them.
//!
//! Every operation exists under `/v1/tasks` (the contract, SDK 1 to 3) and under `/v1/runs` (SDK 4).

mod auth;
mod claims;
mod protocol;
mod routes;
pub mod rules;
mod service;

pub use auth::{Agent, Secrets, Standing};
pub use protocol::{Done, Family};
pub use routes::{in_both_families, routes};
pub use service::Agents;
