use esteira_core::{Clearance, UserId, valid};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Scopes;
use super::records::{ApiKey, ApiKeyId, KeyRole};

#[derive(Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct NewKey {
    #[garde(custom(valid::name))]
    pub name: String,
    /// `read` opens GET, HEAD and OPTIONS, and `write` every other method.
    #[garde(custom(Scopes::are_known))]
    #[schema(value_type = Vec<String>)]
    pub scopes: Scopes,
    /// 100 by default; 0 is no limit.
    pub rate_limit_per_minute: Option<u32>,
    /// `MANAGER` by default.
    pub role: Option<KeyRole>,
    /// `INTERNAL` by default.
    pub clearance: Option<Clearance>,
}

/// What is left out stays as it is.
#[derive(Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct KeyChange {
    #[garde(inner(custom(valid::name)))]
    pub name: Option<String>,
    #[garde(inner(custom(Scopes::are_known)))]
    #[schema(value_type = Option<Vec<String>>)]
    pub scopes: Option<Scopes>,
    pub rate_limit_per_minute: Option<u32>,
    pub role: Option<KeyRole>,
    pub clearance: Option<Clearance>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyView {
    id: ApiKeyId,
    name: String,
    #[schema(value_type = Vec<String>)]
    scopes: Scopes,
    rate_limit_per_minute: u32,
    role: KeyRole,
    clearance: Clearance,
    created_at: Timestamp,
    created_by: UserId,
    revoked_at: Option<Timestamp>,
    /// For `X-API-Key`. It is shown only when it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

impl KeyView {
    pub fn new(key: ApiKey, secret: Option<String>) -> Self {
        Self {
            id: key.id,
            name: key.name,
            scopes: key.scopes,
            rate_limit_per_minute: key.rate_limit_per_minute,
            role: key.role,
            clearance: key.clearance,
            created_at: key.created,
            created_by: key.created_by,
            revoked_at: key.revoked,
            key: secret,
        }
    }
}
