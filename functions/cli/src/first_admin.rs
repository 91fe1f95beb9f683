use esteira_app::App;
use esteira_core::{Result, secret};
use esteira_identity::NewUser;

use crate::{say, setting};

pub const DEFAULT_EMAIL: &str = "admin@example.com";

/// Give an empty store its super admin, from the environment or with a random password.
pub async fn ensure(app: &App) -> Result<()> {
    if app.identity.users.has_first_admin().await? {
        return Ok(());
    }
    let email = setting("ESTEIRA_ADMIN_EMAIL").unwrap_or_else(|| DEFAULT_EMAIL.to_owned());
    let chosen = setting("ESTEIRA_ADMIN_PASSWORD");
    let password = chosen.clone().unwrap_or_else(random_password);
    let admin = NewUser::first_admin(&email, &password)?;
    // Shown before it is stored: were the process to die in between, the next start would simply make another.
    if chosen.is_none() {
        say(&format!("The first admin is {email}, with this password, which is shown only once: {password}"))?;
    }
    app.identity.users.create_first_admin(admin).await.map(drop)
}

pub fn random_password() -> String {
    secret::generate().split_off(40)
}
