use esteira_core::{Error, Result, UserId, Valid, valid};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::User;
use crate::passwords;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewUser {
    #[garde(custom(valid::email))]
    pub email: String,
    #[garde(custom(passwords::acceptable))]
    #[schema(format = Password, min_length = 8)]
    pub password: String,
    #[garde(custom(valid::name))]
    pub first_name: String,
    #[garde(length(chars, max = 255))]
    pub last_name: Option<String>,
}

impl NewUser {
    /// The account that an operator's settings describe.
    pub fn first_admin(email: &str, password: &str) -> Result<Valid<Self>> {
        let new = Self { email: email.into(), password: password.into(), first_name: "Admin".into(), last_name: None };
        Valid::new(new).map_err(|_| {
            Error::internal(
                "ESTEIRA_ADMIN_EMAIL must be an e-mail address, and ESTEIRA_ADMIN_PASSWORD 8 to 1,024 characters",
            )
        })
    }
}

/// What is left out stays as it is.
#[derive(Default, Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct UserChange {
    /// A new one ends the user's sessions.
    #[garde(inner(custom(valid::email)))]
    pub email: Option<String>,
    #[garde(inner(custom(valid::name)))]
    pub first_name: Option<String>,
    /// An empty one removes it.
    #[garde(length(chars, max = 255))]
    pub last_name: Option<String>,
    /// Deactivating also unties the account from single sign-on.
    pub active: Option<bool>,
    pub super_admin: Option<bool>,
    /// Refused: a password is set at `PUT /api/admin/users/{id}/password`.
    #[garde(inner(custom(set_elsewhere)))]
    pub password: Option<String>,
}

fn set_elsewhere(_: &str, _: &()) -> garde::Result {
    valid::ensure(false, "use PUT /api/admin/users/{id}/password")
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewPassword {
    /// `newPassword` is accepted too.
    #[serde(alias = "newPassword")]
    #[garde(custom(passwords::acceptable))]
    #[schema(format = Password, min_length = 8)]
    pub password: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserView {
    pub id: UserId,
    pub email: String,
    first_name: String,
    last_name: Option<String>,
    super_admin: bool,
    active: bool,
    created_at: Timestamp,
}

impl From<User> for UserView {
    fn from(User { id, email, first_name, last_name, super_admin, created, deactivated, .. }: User) -> Self {
        Self { id, email, first_name, last_name, super_admin, active: !deactivated, created_at: created }
    }
}
