//! Single sign-on with the installation's OpenID Connect provider. It signs in accounts that exist, and makes none.

mod provider;
mod routes;
mod service;

pub use provider::Provider;
pub use routes::routes;
pub use service::Sso;
