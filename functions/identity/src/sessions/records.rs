use esteira_core::{SessionId, TenantId, UserId, Uuid};
use esteira_store::{Derived, Index, Record};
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

/// The audit trail of a super admin selecting a tenant.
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
