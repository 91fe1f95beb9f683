mod keys;
mod members;
mod sessions;
mod tenants;
