mod audit_log;
mod invitations;
mod keys;
mod members;
pub mod notifications;
mod profile;
pub mod recovery;
mod sessions;
mod tenants;
mod users;

use crate::support::{Answer, Value, World, json};

async fn refresh(world: &World, tokens: &Value) -> Answer {
    world.anyone.post("/api/auth/refresh", json!({"refreshToken": tokens["refreshToken"]})).await
}

async fn try_login(world: &World, email: &str, password: &str) -> Answer {
    world.anyone.post("/api/auth/login", json!({"email": email, "password": password})).await
}
