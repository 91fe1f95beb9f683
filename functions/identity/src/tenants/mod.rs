//! Tenants. A suspended one keeps its data and lets only super admins in.

mod records;
mod routes;
mod service;
mod views;

pub use records::{SlugClaim, Tenant, require_tenant, tenant_not_found};
pub use routes::routes;
pub use service::Tenants;
pub use views::{NewTenant, TenantView};
