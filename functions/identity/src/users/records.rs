use esteira_core::{Result, UserId};
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Each row has the text that a search looks in.
pub const USERS: Index<(UserId, String)> = Index::counted("users");

#[derive(Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub email: String,
    pub first_name: String,
    pub last_name: Option<String>,
    pub password_hash: String,
    pub super_admin: bool,
    pub created: Timestamp,
}

impl Record for User {
    const KIND: &'static str = "user";
    type Id = UserId;

    fn id(&self) -> UserId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        let text = format!("{} {} {}", self.email, self.first_name, self.last_name.as_deref().unwrap_or_default());
        rows.list([USERS.of(())], self.id, &(self.id, text.to_lowercase()));
    }
}

/// Keeps an address to one user.
#[derive(Serialize, Deserialize)]
pub struct EmailClaim {
    pub email: String,
    pub user: UserId,
}

impl Record for EmailClaim {
    const KIND: &'static str = "email";
    type Id = String;

    fn id(&self) -> String {
        self.email.clone()
    }
}

/// Marks that the installation has had its first admin, so that nobody can make another that way.
#[derive(Serialize, Deserialize)]
pub struct FirstAdmin {
    pub user: UserId,
}

impl Record for FirstAdmin {
    const KIND: &'static str = "first-admin";
    type Id = ();

    fn id(&self) {}
}

pub fn normal_email(email: &str) -> String {
    email.trim().to_lowercase()
}

pub async fn find_by_email(platform: &Db, email: &str) -> Result<Option<Stored<User>>> {
    match platform.get::<EmailClaim>(&normal_email(email)).await? {
        Some(claim) => platform.get(&claim.user).await,
        None => Ok(None),
    }
}
