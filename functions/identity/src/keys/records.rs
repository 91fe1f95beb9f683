use esteira_core::{Clearance, Result, Role, TenantId, UserId, secret};
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Scopes;

const PREFIX: &str = "esk_";

/// Of a tenant.
pub const KEYS: Index<ApiKeyId> = Index::uncounted("api-keys");

esteira_core::id!(ApiKeyId);

/// A key is never an admin.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum KeyRole {
    #[default]
    Manager,
    Modeler,
}

impl From<KeyRole> for Role {
    fn from(role: KeyRole) -> Self {
        match role {
            KeyRole::Manager => Self::Manager,
            KeyRole::Modeler => Self::Modeler,
        }
    }
}

/// A revoked key is kept, since instances and the audit log name it.
#[derive(Serialize, Deserialize)]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub tenant: TenantId,
    pub name: String,
    pub digest: String,
    pub scopes: Scopes,
    pub rate_limit_per_minute: u32,
    pub role: KeyRole,
    pub clearance: Clearance,
    pub created: Timestamp,
    pub created_by: UserId,
    pub revoked: Option<Timestamp>,
}

impl ApiKey {
    /// Give it a new secret. That carries the id, so one read finds the key.
    pub fn renew(&mut self) -> String {
        let secret = format!("{PREFIX}{}_{}", self.id.0.simple(), secret::generate());
        self.digest = secret::digest(&secret);
        secret
    }
}

impl Record for ApiKey {
    const KIND: &'static str = "api-key";
    type Id = ApiKeyId;

    fn id(&self) -> ApiKeyId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([KEYS.of(self.tenant)], self.id, &self.id);
    }
}

/// The unrevoked key that has this secret.
pub async fn find_by_secret(platform: &Db, secret: &str) -> Result<Option<ApiKey>> {
    let named = secret.strip_prefix(PREFIX).and_then(|rest| rest.split_once('_')?.0.parse().ok());
    let Some(id) = named else { return Ok(None) };
    let key = platform.get::<ApiKey>(&ApiKeyId(id)).await?.map(Stored::into_inner);
    Ok(key.filter(|key| key.revoked.is_none() && key.digest == secret::digest(secret)))
}
