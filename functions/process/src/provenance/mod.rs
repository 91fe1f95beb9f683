//! Who or what set each of an instance's variables. It is written in the step's history entry, at no further cost.

mod records;
mod routes;
mod service;

pub use records::{Input, Setting};
pub use routes::routes;
pub use service::Provenance;
