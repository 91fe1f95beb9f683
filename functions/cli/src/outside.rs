//! The settings for the services that an installation reaches.

use std::sync::Arc;

use esteira_core::{Error, Result};
use esteira_embedded::DataDir;
use esteira_identity::{Post, Provider};
use esteira_outbound::mail::Mailer;

use crate::setting;

pub fn post(data: &DataDir, public_url: String) -> Result<Post> {
    let mailer = match setting("ESTEIRA_SMTP_URL") {
        Some(url) => Mailer::smtp(&url, &needed("ESTEIRA_MAIL_FROM", "ESTEIRA_SMTP_URL")?)?,
        None => Mailer::folder(data.mail_folder()?),
    };
    Ok(Post { mailer: Arc::new(mailer), public_url })
}

pub fn sso() -> Result<Option<Provider>> {
    let Some(issuer) = setting("ESTEIRA_OIDC_ISSUER") else { return Ok(None) };
    let part = |name: &str| needed(&format!("ESTEIRA_OIDC_{name}"), "ESTEIRA_OIDC_ISSUER");
    Provider::new(issuer, part("CLIENT_ID")?, part("CLIENT_SECRET")?, part("REDIRECT_URL")?).map(Some)
}

fn needed(name: &str, by: &str) -> Result<String> {
    setting(name).ok_or_else(|| Error::internal(format_args!("{by} is set, so {name} must be too")))
}
