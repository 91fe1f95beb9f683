//! `/v1/ingest`. A request checks each item and queues the good ones; a consumer digests them in batches.
//!
//! Whatever can be refused is refused in the request, so only the store's own failure can fail a message.

mod message;
mod protocol;
mod routes;
mod service;

pub use message::digest;
pub use routes::routes;
pub use service::Ingest;
