//! What instances have done. Each step adds one entry, which nothing rewrites.

mod records;
mod routes;
mod service;

pub use records::{Entry, append, of_part};
pub use routes::routes;
pub use service::History;
