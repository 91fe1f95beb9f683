use std::net::IpAddr;

use esteira_core::{Result, SessionId, TenantId, UserId, Uuid};
use esteira_store::{Derived, Index, Record, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Of a tenant.
const VISITS: Index<Uuid> = Index::counted("super-admin-visits");

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub user: UserId,
    /// Only the refresh token of this rotation renews it.
    pub rotation: u32,
    pub rotated: Timestamp,
    pub expires: Timestamp,
    /// The user's, when it began.
    #[serde(default)]
    pub generation: u32,
    pub created: Option<Timestamp>,
    pub ip: Option<IpAddr>,
    pub user_agent: Option<String>,
}

impl Record for Session {
    const KIND: &'static str = "session";
    type Id = SessionId;

    fn id(&self) -> SessionId {
        self.id
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// A user's latest sessions, oldest first. A record that expires cannot be in a list, so this names them instead.
#[derive(Serialize, Deserialize)]
pub struct SessionRoll {
    pub user: UserId,
    pub sessions: Vec<SessionId>,
}

impl SessionRoll {
    const LONGEST: usize = 100;

    pub async fn enter(tx: &mut Tx<'_>, session: &Session) -> Result<()> {
        let (db, user) = (tx.db(), session.user);
        let mut roll = db.get::<Self>(&user).await?.unwrap_or_else(|| db.draft(Self { user, sessions: Vec::new() }));
        if roll.sessions.len() >= Self::LONGEST {
            let open = db.existing::<Session>(&roll.sessions).await?;
            let latest = open.iter().skip((open.len() + 1).saturating_sub(Self::LONGEST));
            roll.sessions = latest.filter(|it| it.generation >= session.generation).map(|it| it.id).collect();
        }
        roll.sessions.push(session.id);
        tx.save(&roll);
        Ok(())
    }
}

impl Record for SessionRoll {
    const KIND: &'static str = "session-roll";
    type Id = UserId;

    fn id(&self) -> UserId {
        self.user
    }
}

/// A super admin selecting a tenant. Its commit is what puts the visit in the tenant's audit log.
#[derive(Serialize, Deserialize)]
pub struct SuperAdminVisit {
    pub id: Uuid,
    pub tenant: TenantId,
    pub user: UserId,
    pub session: SessionId,
    pub at: Timestamp,
}

impl Record for SuperAdminVisit {
    const KIND: &'static str = "super-admin-visit";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([VISITS.of(self.tenant)], self.id, &self.id);
    }
}
