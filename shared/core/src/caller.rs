use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{SessionId, TenantId, UserId};

/// A member's role in one tenant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    Admin,
    Manager,
    Modeler,
    User,
}

/// A signed-in person. Use cases take it as one of the types in `rights`, which prove what it may do.
#[derive(Debug)]
pub struct Caller {
    pub user: UserId,
    /// In lower case.
    pub email: String,
    pub session: SessionId,
    pub super_admin: bool,
    pub seat: Option<Seat>,
}

/// The tenant that a caller has selected, and their role there. A super admin sits as `Admin`.
#[derive(Clone, Debug)]
pub struct Seat {
    pub tenant: Tenant,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Tenant {
    pub id: TenantId,
    pub slug: String,
    pub zone: TimeZone,
}
