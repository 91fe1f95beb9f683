//! Signing in. One login is one session, whose refresh token changes each time it is used.

mod password_check;
mod records;
mod routes;
mod service;
mod views;

pub use password_check::PasswordCheck;
pub use records::{Session, SessionRoll, SuperAdminVisit};
pub use routes::routes;
pub use service::{Sessions, require_live_session, session_ended};
pub use views::{HeldRole, Login, SessionTokens, TenantChoice};
