//! A definition is a process key with its versions. Deploying adds a version; publishing picks the one that starts.

mod config;
mod models;
mod records;
mod routes;
mod service;
mod views;

pub use models::Models;
pub use records::{Definition, ModelKind, Source, Version, require_definition};
pub use routes::routes;
pub use service::Definitions;
pub use views::DefinitionView;
