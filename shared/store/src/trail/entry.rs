use esteira_core::{Caller, Credential, SessionId, UserId, Uuid};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Request;
use crate::keys::{Mark, Scope};

/// It is both stored and shown, so its names never change.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = AuditEntry)]
pub struct Entry {
    pub id: Uuid,
    pub timestamp: Timestamp,
    pub actor: Option<Actor>,
    pub request: Request,
    /// The first ten of the records that changed.
    pub changes: Vec<Change>,
    /// The new values, for changes to who may do what.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub details: Option<serde_json::Value>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AuditActor)]
pub struct Actor {
    /// A user's or an API key's.
    pub id: UserId,
    /// The user's address or the key's name, at the time.
    pub name: String,
    pub credential: Via,
    pub session_id: Option<SessionId>,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = AuditCredential)]
pub enum Via {
    Session,
    ApiKey,
    Password,
    Sso,
    MailedLink,
}

impl From<&Caller> for Actor {
    fn from(caller: &Caller) -> Self {
        let (name, credential, session_id) = match &caller.credential {
            Credential::Session(session) => (&caller.email, Via::Session, Some(*session)),
            Credential::ApiKey { name } => (name, Via::ApiKey, None),
        };
        Self { id: caller.user, name: name.clone(), credential, session_id }
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = AuditChange)]
pub struct Change {
    pub action: Verb,
    pub kind: String,
    pub id: String,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = AuditAction)]
pub enum Verb {
    Created,
    Updated,
    Deleted,
}

/// The entries of one tenant, or of the platform, sorted by their ids and so by time.
pub(super) fn partition(scope: Scope) -> String {
    scope.partition(Mark::Sequence, "audit-log", &())
}
