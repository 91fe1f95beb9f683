use std::collections::BTreeSet;

use esteira_core::{Clearance, Role, UserId, valid};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{Invitee, Membership, MembershipId};
use crate::users::User;

/// An inbox reads one list for each.
const MOST_PROCESS_ROLES: usize = 32;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct NewMember {
    pub user_id: UserId,
    pub role: Role,
}

/// The names are shown while the member is pending, and then name an account that has no name of its own.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    #[garde(custom(valid::email))]
    pub email: String,
    #[garde(skip)]
    pub role: Role,
    #[garde(custom(valid::name))]
    pub first_name: String,
    #[garde(length(chars, max = 255))]
    pub last_name: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct RoleChange {
    pub role: Role,
}

/// What is left out stays as it is.
#[derive(Default, Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct MemberChange {
    pub role: Option<Role>,
    pub clearance: Option<Clearance>,
    /// Replaces the member's candidate groups. Letter case is ignored.
    #[garde(inner(length(max = MOST_PROCESS_ROLES), inner(custom(process_role))))]
    pub process_roles: Option<Vec<String>>,
}

impl MemberChange {
    pub fn of_role(role: Role) -> Self {
        Self { role: Some(role), ..Default::default() }
    }
}

fn process_role(name: &str, context: &()) -> garde::Result {
    valid::name(name, context)?;
    // A model separates its candidate groups with commas.
    valid::ensure(!name.contains(|c: char| c == ',' || c.is_control()), "não pode ter vírgulas nem quebras de linha")
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberView {
    id: MembershipId,
    /// Null while the member is pending.
    user_id: Option<UserId>,
    role: Role,
    /// `RESTRICTED` for an admin.
    clearance: Clearance,
    process_roles: BTreeSet<String>,
    email: String,
    first_name: String,
    last_name: Option<String>,
    /// False when the account has been deactivated, unless the member is pending.
    active: bool,
    /// Invited, and has not selected the tenant yet. The address and the names are then those of the invitation.
    pending: bool,
}

impl MemberView {
    pub fn new(membership: Membership, user: User) -> Self {
        let clearance = membership.clearance_in_force();
        let Membership { id, role, process_roles, pending: invitee, .. } = membership;
        let pending = invitee.is_some();
        let (user_id, active) = ((!pending).then_some(user.id), pending || !user.deactivated);
        let User { email, first_name, last_name, .. } = user;
        let Invitee { email, first_name, last_name } = invitee.unwrap_or(Invitee { email, first_name, last_name });
        Self { id, user_id, role, clearance, process_roles, email, first_name, last_name, active, pending }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ProcessRoleView {
    pub name: String,
    /// How many members hold it.
    pub members: usize,
}
