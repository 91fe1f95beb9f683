use std::net::IpAddr;

use esteira_core::rights::Account;
use esteira_core::{Clearance, SessionId, valid};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::passwords;
use crate::sessions::{HeldRole, Session};
use crate::tenants::TenantView;
use crate::users::UserView;

/// What is left out stays as it is.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileChange {
    #[garde(inner(custom(valid::name)))]
    pub first_name: Option<String>,
    /// An empty one removes it.
    #[garde(length(chars, max = 255))]
    pub last_name: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PasswordChange {
    #[garde(length(chars, min = 1, max = 1024))]
    #[schema(format = Password)]
    pub current_password: String,
    #[garde(custom(passwords::acceptable))]
    #[schema(format = Password, min_length = 8)]
    pub new_password: String,
}

/// What the access token stands for at present.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CurrentSession {
    pub id: SessionId,
    pub user: UserView,
    #[schema(value_type = Vec<String>)]
    pub roles: Vec<HeldRole>,
    /// The selected one.
    pub tenant: Option<TenantView>,
    pub clearance: Option<Clearance>,
    pub process_roles: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionView {
    id: SessionId,
    /// It is the one that asks.
    current: bool,
    created_at: Option<Timestamp>,
    refreshed_at: Timestamp,
    expires_at: Timestamp,
    /// Of the login, as is `userAgent`.
    #[schema(value_type = Option<String>)]
    ip: Option<IpAddr>,
    user_agent: Option<String>,
}

impl SessionView {
    pub fn new(Session { id, created, rotated, expires, ip, user_agent, .. }: Session, asker: &Account) -> Self {
        let current = id == asker.session;
        Self { id, current, created_at: created, refreshed_at: rotated, expires_at: expires, ip, user_agent }
    }
}
