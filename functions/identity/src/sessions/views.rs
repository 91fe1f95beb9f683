use esteira_core::Role;
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::tenants::TenantView;
use crate::users::UserView;

#[derive(Deserialize, Validate, ToSchema)]
pub struct Login {
    #[garde(length(chars, min = 1, max = 320))]
    pub email: String,
    #[garde(length(chars, min = 1, max = 1024))]
    #[schema(format = Password)]
    pub password: String,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct Refresh {
    pub refresh_token: String,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantChoice {
    #[garde(length(chars, min = 1, max = 64))]
    pub tenant_slug: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTokens {
    /// Valid for an hour.
    pub access_token: String,
    /// Valid for one use within 7 days.
    pub refresh_token: String,
    pub user: UserView,
    /// `SUPER_ADMIN` where it applies, and the role in the selected tenant. `USER` when there is neither.
    #[schema(value_type = Vec<String>)]
    pub roles: Vec<HeldRole>,
    /// The tenants that the user is a member of.
    pub tenants: Vec<TenantView>,
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum HeldRole {
    SuperAdmin,
    #[serde(untagged)]
    InTenant(Role),
}

impl HeldRole {
    pub fn all(super_admin: bool, role: Option<Role>) -> Vec<Self> {
        let role = role.or((!super_admin).then_some(Role::User));
        super_admin.then_some(Self::SuperAdmin).into_iter().chain(role.map(Self::InTenant)).collect()
    }
}
