use std::sync::Arc;

use esteira_core::{Error, Result, Valid, secret};
use esteira_http::Client;
use esteira_store::trail::{self, Via};
use esteira_store::{Db, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::provider::{Provider, Vouched};
use crate::sessions::{SessionTokens, Sessions};
use crate::users::{SsoLink, User, find_by_email};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SsoStart {
    /// Send the browser here.
    authorization_url: String,
    /// Keep it in that browser, and in no URL, for `finish`.
    flow: String,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct SsoFinish {
    #[garde(length(equal = 64))]
    flow: String,
    /// From the query with which the provider sent the browser back, as is `code`.
    #[garde(skip)]
    state: String,
    #[garde(length(min = 1, max = 8192))]
    code: String,
}

pub struct Sso {
    pub platform: Db,
    pub sessions: Arc<Sessions>,
    pub provider: Option<Provider>,
}

impl Sso {
    pub async fn start(&self) -> Result<SsoStart> {
        let flow = secret::generate();
        Ok(SsoStart { authorization_url: self.provider()?.authorization_url(&flow, self.platform.now()).await?, flow })
    }

    pub async fn finish(&self, finish: Valid<SsoFinish>, client: &Client) -> Result<SessionTokens> {
        let vouched = self.provider()?.redeem(&finish.flow, &finish.state, &finish.code, self.platform.now()).await?;
        let user = retry(|| self.account_of(&vouched)).await?;
        self.sessions.open(user, Via::Sso, client, None).await
    }

    /// The first sign-on ties the account to its subject, since a provider may give an address to someone else later.
    async fn account_of(&self, Vouched { issuer, subject, verified_email }: &Vouched) -> Result<User> {
        let unverified =
            || Error::forbidden("sso_email_unverified", "O provedor de identidade não confirmou o seu e-mail.");
        let no_account =
            || Error::forbidden("sso_no_account", "Não há uma conta ativa para este login. Fale com um Admin.");
        let user = find_by_email(&self.platform, verified_email.as_ref().ok_or_else(unverified)?).await?;
        let mut user = user.filter(|user| !user.deactivated).ok_or_else(no_account)?;
        match user.sso.as_ref().filter(|link| link.issuer == *issuer) {
            Some(link) if link.subject == *subject => {}
            Some(_) => return Err(no_account()),
            None => {
                trail::acting(user.acting(Via::Sso));
                user.sso = Some(SsoLink { issuer: issuer.clone(), subject: subject.clone() });
                self.platform.save(&user).await?;
            }
        }
        Ok(user.into_inner())
    }

    fn provider(&self) -> Result<&Provider> {
        self.provider.as_ref().ok_or_else(|| Error::conflict("sso_off", "O login único não está configurado."))
    }
}
