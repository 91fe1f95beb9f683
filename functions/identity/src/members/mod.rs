//! Memberships, which give a user a role, a clearance and process roles in one tenant.

mod invitations;
mod records;
mod roster;
mod routes;
mod seats;
mod service;
mod views;

pub use invitations::accept_invitation;
pub use records::{HOLDERS, Membership, memberships_of, tenants_of};
pub use routes::routes;
pub use seats::seat_of;
pub use service::Members;
