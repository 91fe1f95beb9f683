use std::sync::Arc;

use esteira_core::{Error, ErrorKind, Result, Valid, normal_name, secret, valid};
use esteira_http::Client;
use esteira_store::trail::{self, Via};
use esteira_store::{Db, retry};
use garde::Validate;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Occasion, PasswordLink, ask_for_link};
use crate::attempts::{RESET_MAILS, RESETS_OF_NETWORK, network_of};
use crate::passwords::{self, Passwords};
use crate::users::{Users, require_user};

#[derive(Deserialize, Validate, ToSchema)]
pub struct Forgotten {
    #[garde(custom(valid::email))]
    email: String,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct PasswordReset {
    /// From the mailed link.
    #[garde(skip)]
    token: String,
    /// `newPassword` is accepted too.
    #[serde(alias = "newPassword")]
    #[garde(custom(passwords::acceptable))]
    #[schema(format = Password, min_length = 8)]
    password: String,
}

pub struct Recovery {
    pub platform: Db,
    pub users: Arc<Users>,
    pub passwords: Passwords,
}

impl Recovery {
    /// It never looks the address up, so neither its answer nor its time tells who is registered.
    pub async fn forgot(&self, forgotten: Valid<Forgotten>, client: &Client) -> Result<()> {
        RESETS_OF_NETWORK.spend(&self.platform, network_of(client.ip)).await?;
        let email = normal_name(&forgotten.email);
        match RESET_MAILS.spend(&self.platform, &email).await {
            Err(error) if error.kind == ErrorKind::TooMany => return Ok(()),
            spent => spent?,
        }
        retry(|| {
            let mut tx = self.platform.tx();
            ask_for_link(&mut tx, &email, Occasion::Reset);
            tx.commit()
        })
        .await
    }

    pub async fn reset(&self, reset: Valid<PasswordReset>) -> Result<()> {
        let spent =
            || Error::invalid("reset_token_invalid", "Este link é inválido, expirou ou já foi usado. Peça outro.");
        let link = self.platform.get::<PasswordLink>(&secret::digest(reset.token.trim())).await?.ok_or_else(spent)?;
        let user = require_user(&self.platform, link.user).await?;
        if !user.honours(link.generation) {
            return Err(spent());
        }
        trail::acting(user.acting(Via::MailedLink));
        let hash = self.passwords.hash(reset.password.clone()).await?;
        let set = self.users.update(link.user, |user| {
            user.honours(link.generation).then(|| user.set_password(&hash)).ok_or_else(spent)
        });
        set.await.map(drop)
    }
}
