//! Signing in, users, tenants, API keys, notifications and the audit log.

use std::process::ExitCode;

use esteira_identity::Identity;
use esteira_lambda::{Installation, first_admin, serve, start};

fn main() -> ExitCode {
    start(async {
        let installation = Installation::from_env()?;
        let wiring = installation.wiring().await?;
        let identity = wiring.identity(installation.sso().await);
        first_admin::ensure(&installation, &identity).await?;
        serve(&installation, &wiring, Identity::routes().with_state(identity)).await
    })
}
