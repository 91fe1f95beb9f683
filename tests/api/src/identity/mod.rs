mod keys;
mod members;
pub mod notifications;
mod sessions;
mod tenants;
