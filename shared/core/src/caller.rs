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

/// How secret some content is, and the most secret that a caller may see. It is ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Clearance {
    Public,
    #[default]
    Internal,
    Confidential,
    Restricted,
}

/// A signed-in person or an API key. Use cases take it as one of the types in `rights`, which prove what it may do.
#[derive(Debug)]
pub struct Caller {
    /// Who acts. A key acts under its own id, which is no account's.
    pub user: UserId,
    /// In lower case. Empty for a key.
    pub email: String,
    pub credential: Credential,
    pub super_admin: bool,
    pub seat: Option<Seat>,
}

#[derive(Debug)]
pub enum Credential {
    Session(SessionId),
    ApiKey { name: String },
}

/// The tenant that a caller has selected, and their standing there. A super admin sits as `Admin`.
#[derive(Clone, Debug)]
pub struct Seat {
    pub tenant: Tenant,
    pub role: Role,
    pub clearance: Clearance,
    pub process_roles: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Tenant {
    pub id: TenantId,
    pub slug: String,
    pub zone: TimeZone,
}

impl Caller {
    pub fn is_person(&self) -> bool {
        matches!(self.credential, Credential::Session(_))
    }

    /// The candidate groups that the caller is in, each as `normal_name` gives it. A key is in none.
    pub fn process_roles(&self) -> &[String] {
        self.seat.as_ref().map_or(&[], |seat| &seat.process_roles)
    }

    pub fn clearance(&self) -> Clearance {
        self.seat.as_ref().map_or(Clearance::Public, |seat| seat.clearance)
    }
}

/// The form in which e-mail addresses and process roles are stored and compared.
pub fn normal_name(name: &str) -> String {
    name.trim().to_lowercase()
}
