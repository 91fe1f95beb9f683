//! What a service task can do, and the tenant's mappings from Java delegates and external workers' topics to bots.

mod records;
mod routes;
mod service;

pub use records::{Mapping, resolve, unmapped};
pub use routes::routes;
pub use service::Connectors;
