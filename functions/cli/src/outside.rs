//! The settings for the services that an installation reaches.

use std::sync::Arc;

use esteira_core::{Error, Result};
use esteira_embedded::DataDir;
use esteira_identity::Post;
use esteira_outbound::mail::Mailer;

use crate::setting;

pub fn post(data: &DataDir, public_url: String) -> Result<Post> {
    let mailer = match setting("ESTEIRA_SMTP_URL") {
        Some(url) => Mailer::smtp(&url, &needed("ESTEIRA_MAIL_FROM", "ESTEIRA_SMTP_URL")?)?,
        None => Mailer::folder(data.mail_folder()?),
    };
    Ok(Post { mailer: Arc::new(mailer), public_url })
}

fn needed(name: &str, by: &str) -> Result<String> {
    setting(name).ok_or_else(|| Error::internal(format_args!("{by} is set, so {name} must be too")))
}
