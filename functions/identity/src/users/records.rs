use esteira_core::patch::set;
use esteira_core::{Error, Result, UserId, normal_name};
use esteira_store::trail::{Actor, Via};
use esteira_store::{Db, Derived, Index, Record, Stored, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Each row has the text that a search looks in and a sort goes by: the address, a space and the name.
pub const USERS: Index<(UserId, String)> = Index::counted("users");

#[derive(Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub email: String,
    pub first_name: String,
    pub last_name: Option<String>,
    /// An inviter typed it. The invitation that the person first accepts replaces it.
    #[serde(default)]
    pub name_is_provisional: bool,
    /// Absent until someone who was invited chooses a password.
    pub password_hash: Option<String>,
    pub super_admin: bool,
    pub created: Timestamp,
    #[serde(default)]
    pub deactivated: bool,
    /// Sessions, tokens and reset links carry it, so raising it ends them all.
    #[serde(default)]
    pub generation: u32,
    pub sso: Option<SsoLink>,
}

/// Who the user is at a single sign-on provider.
#[derive(Serialize, Deserialize)]
pub struct SsoLink {
    pub issuer: String,
    pub subject: String,
}

/// What a cached credential depends on. A new address and a deactivation both raise the generation.
#[derive(Clone, Copy, PartialEq)]
pub struct Standing {
    generation: u32,
    super_admin: bool,
}

impl User {
    /// An account with no password, not stored yet.
    pub fn new(platform: &Db, email: &str, first_name: &str, last_name: &Option<String>) -> Self {
        Self {
            id: platform.clock().new_id(),
            email: normal_name(email),
            first_name: first_name.to_owned(),
            last_name: last_name.clone(),
            name_is_provisional: false,
            password_hash: None,
            super_admin: false,
            created: platform.now(),
            deactivated: false,
            generation: 0,
            sso: None,
        }
    }

    pub fn insert(self, tx: &mut Tx<'_>) -> Self {
        tx.insert(EmailClaim { email: self.email.clone(), user: self.id });
        tx.insert(self)
    }

    pub fn rename(&mut self, first_name: &Option<String>, last_name: &Option<String>) {
        self.name_is_provisional &= first_name.is_none() && last_name.is_none();
        set(&mut self.first_name, first_name);
        set(&mut self.last_name, &last_name.clone().map(|name| (!name.trim().is_empty()).then_some(name)));
    }

    pub fn set_password(&mut self, hash: &str) {
        self.password_hash = Some(hash.to_owned());
        self.revoke_credentials();
    }

    pub fn revoke_credentials(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    /// For the audit log, where no access token says who acts.
    pub fn acting(&self, credential: Via) -> Actor {
        Actor { id: self.id, name: self.email.clone(), credential, session_id: None }
    }

    pub fn standing(&self) -> Standing {
        Standing { generation: self.generation, super_admin: self.super_admin }
    }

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
