//! Signing in and out. One login is one session, whose refresh token changes each time it is used.

mod attempts;
mod records;
mod routes;
mod service;
mod views;

pub use records::{Session, SuperAdminVisit};
pub use routes::routes;
pub use service::Sessions;
pub use views::{Login, TenantChoice};
