//! Schedules queue a bot's runs by a cron expression. A slot's run and the move to the next slot are one commit.

mod firing;
mod records;
mod routes;
mod service;

pub use firing::fire;
pub use records::Schedule;
pub use routes::routes;
pub use service::Schedules;
