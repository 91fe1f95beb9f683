//! Issues: a bot's errors, grouped by their cause, with exact counts and a sample of their events.

mod event;
mod grouping;
mod mask;
mod occurrences;
mod protocol;
mod records;
mod routes;
mod service;
mod views;

pub use occurrences::Occurrence;
pub use protocol::EventPayload;
pub use records::Issue;
pub use routes::routes;
pub use service::Issues;
