//! Tenants, and the membership that gives a user a role in one.

mod records;
mod routes;
mod service;

pub use records::{Membership, SlugClaim, Tenant, seat_of, tenants_of};
pub use routes::routes;
pub use service::{MemberView, NewMember, NewTenant, TenantView, Tenants};
