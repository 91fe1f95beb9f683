//! Memberships, which give a user a role, a clearance and process roles in one tenant.

mod records;
mod routes;
mod seats;
mod service;
mod views;

pub use records::{HOLDERS, Membership, memberships_of, tenants_of};
pub use routes::routes;
pub use seats::seat_of;
pub use service::Members;
