use esteira_core::{Error, Result, UserId, normal_name};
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
    #[serde(default)]
    pub deactivated: bool,
    /// Sessions, tokens and reset links carry it, so raising it ends them all.
    #[serde(default)]
    pub generation: u32,
}

impl User {
    /// Whether a credential that was issued in `generation` still stands.
    pub fn honours(&self, generation: u32) -> bool {
        !self.deactivated && self.generation == generation
    }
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

pub async fn require_user(platform: &Db, id: UserId) -> Result<Stored<User>> {
    platform.get(&id).await?.ok_or_else(|| Error::not_found("user_not_found", "Usuário não encontrado."))
}

pub async fn find_by_email(platform: &Db, email: &str) -> Result<Option<Stored<User>>> {
    match platform.get::<EmailClaim>(&normal_name(email)).await? {
        Some(claim) => platform.get(&claim.user).await,
        None => Ok(None),
    }
}
