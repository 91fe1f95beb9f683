//! Screenshots of a run, which the contract calls attachments. Their bytes go straight to storage, by a signed PUT.

mod records;
mod routes;
mod service;

pub use records::RunScreenshots;
pub use routes::{agent_routes, app_routes};
pub use service::Screenshots;
