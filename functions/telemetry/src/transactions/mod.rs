//! Performance: how long each of a bot's named transactions takes and how often it fails, with recent samples.

mod histogram;
mod measurements;
mod protocol;
mod records;
mod routes;
mod service;
mod steps;
mod views;

pub use measurements::Measurement;
pub use protocol::TransactionPayload;
pub use records::{Transaction, TransactionHour};
pub use routes::routes;
pub use service::Transactions;
