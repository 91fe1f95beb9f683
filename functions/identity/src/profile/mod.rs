//! What people see and change of their own account: their name, their password and their sessions.

mod routes;
mod service;
mod views;

pub use routes::routes;
pub use service::Profile;
