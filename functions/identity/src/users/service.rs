use esteira_core::rights::SuperAdmin;
use esteira_core::{Error, Result, UserId, Valid, normal_name, valid};
use esteira_store::{Db, Page, PageRequest, Tx, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{EmailClaim, FirstAdmin, USERS, User};
use crate::passwords::Passwords;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewUser {
    #[garde(custom(valid::email))]
    pub email: String,
    #[garde(length(chars, min = 8, max = 1024))]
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

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserView {
    pub id: UserId,
    pub email: String,
    first_name: String,
    last_name: Option<String>,
    super_admin: bool,
    created_at: Timestamp,
}

impl From<User> for UserView {
    fn from(User { id, email, first_name, last_name, super_admin, created, .. }: User) -> Self {
        Self { id, email, first_name, last_name, super_admin, created_at: created }
    }
}

pub struct Users {
    platform: Db,
    passwords: Passwords,
}

impl Users {
    pub(crate) fn new(platform: Db, passwords: Passwords) -> Self {
        Self { platform, passwords }
    }

    pub async fn create(&self, _: &SuperAdmin, new: Valid<NewUser>) -> Result<UserView> {
        let hash = self.passwords.hash(new.password.clone()).await?;
        retry(|| async {
            if self.platform.get::<EmailClaim>(&normal_name(&new.email)).await?.is_some() {
                return Err(Error::conflict("email_taken", "E-mail já cadastrado."));
            }
            let mut tx = self.platform.tx();
            let user = insert(&mut tx, &new, &hash, false);
            tx.commit().await.map(|()| user.into())
        })
        .await
    }

    pub async fn list(&self, _: &SuperAdmin, search: Option<&str>, request: &PageRequest) -> Result<Page<UserView>> {
        let lists = [USERS.of(())];
        let rows = match search.map(|text| text.trim().to_lowercase()) {
            Some(wanted) => {
                self.platform.page_where(&lists, "createdAt", request, |(_, text)| text.contains(&wanted)).await?
            }
            None => self.platform.page(&lists, "createdAt", request).await?,
        };
        Ok(self.platform.records_of::<User>(rows.map(|(id, _)| id)).await?.map(Into::into))
    }

    pub async fn has_first_admin(&self) -> Result<bool> {
        Ok(self.platform.get::<FirstAdmin>(&()).await?.is_some())
    }

    /// Make the super admin of a new installation. None when it has had one already.
    pub async fn create_first_admin(&self, new: Valid<NewUser>) -> Result<Option<UserView>> {
        let hash = self.passwords.hash(new.password.clone()).await?;
        retry(|| async {
            if self.has_first_admin().await? {
                return Ok(None);
            }
            let mut tx = self.platform.tx();
            let user = insert(&mut tx, &new, &hash, true);
            tx.insert(FirstAdmin { user: user.id });
            tx.commit().await.map(|()| Some(user.into()))
        })
        .await
    }
}

fn insert(tx: &mut Tx<'_>, new: &NewUser, password_hash: &str, super_admin: bool) -> User {
    let (id, email) = (tx.db().clock().new_id(), normal_name(&new.email));
    tx.insert(EmailClaim { email: email.clone(), user: id });
    tx.insert(User {
        id,
        email,
        first_name: new.first_name.clone(),
        last_name: new.last_name.clone(),
        password_hash: password_hash.to_owned(),
        super_admin,
        created: tx.db().now(),
        deactivated: false,
        generation: 0,
    })
}
