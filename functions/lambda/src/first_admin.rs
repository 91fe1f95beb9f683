//! The first admin's password is generated in Secrets Manager, so no route, parameter or log ever offers it.

use esteira_aws::setting;
use esteira_core::Result;
use esteira_identity::{Identity, NewUser};

use crate::Installation;

/// Give an empty table its super admin, before the first login is answered.
pub async fn ensure(installation: &Installation, identity: &Identity) -> Result<()> {
    if identity.users.has_first_admin().await? {
        return Ok(());
    }
    let password = installation.secret("ESTEIRA_ADMIN_SECRET").await?;
    let admin = NewUser::first_admin(&setting("ESTEIRA_ADMIN_EMAIL")?, &password)?;
    identity.users.create_first_admin(admin).await.map(drop)
}
