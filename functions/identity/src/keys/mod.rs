//! API keys, with which another system acts in one tenant as a manager or a modeler.

mod allowance;
mod records;
mod routes;
mod scopes;
mod service;
mod views;

pub use allowance::{Allowance, Allowances};
pub use records::{ApiKey, find_by_secret};
pub use routes::routes;
pub use scopes::Scopes;
pub use service::Keys;
