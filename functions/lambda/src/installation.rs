//! The stack's resources, which `template.yaml` names in each function's environment.

use std::sync::Arc;

use esteira_app::Wiring;
use esteira_aws::{Account, DynamoStore, S3Blobs, SqsQueue, StepFunctions, setting};
use esteira_core::{Clock, Result};
use esteira_identity::{Post, Provider};
use esteira_outbound::mail::Mailer;
use esteira_store::work::Workers;
use esteira_store::{Adapters, Storage};
use jiff::Timestamp;

use crate::withheld::Withheld;

/// The clients of one function, made once for all its invocations.
pub struct Installation {
    account: Account,
    pub adapters: Adapters,
}

impl Installation {
    /// With the table and the bucket, which all records need.
    pub fn from_env() -> Result<Self> {
        let account = Account::from_env()?;
        let adapters = Adapters {
            store: Arc::new(DynamoStore::of(&account, setting("ESTEIRA_TABLE")?)),
            blobs: Arc::new(S3Blobs::new(&account, setting("ESTEIRA_BUCKET")?)),
            dispatcher: Arc::new(Withheld),
            queue: Arc::new(Withheld),
            clock: Clock::system(),
        };
        Ok(Self { account, adapters })
    }

    pub fn with_state_machine(mut self) -> Result<Self> {
        let (arn, clock) = (setting("ESTEIRA_STATE_MACHINE")?, self.adapters.clock.clone());
        self.adapters.dispatcher = Arc::new(StepFunctions::new(&self.account, arn, clock));
        Ok(self)
    }

    pub fn with_queue(mut self) -> Result<Self> {
        self.adapters.queue = Arc::new(SqsQueue::new(&self.account, setting("ESTEIRA_QUEUE")?));
        Ok(self)
    }

    pub async fn storage(&self) -> Result<Storage> {
        Storage::open(self.adapters.clone()).await
    }

    /// For a function that serves routes.
    pub async fn wiring(&self) -> Result<Wiring> {
        let (storage, key) = tokio::try_join!(self.storage(), self.secret("ESTEIRA_SIGNING_SECRET"))?;
        Wiring::new(storage, &key)
    }

    /// For a function that runs work rows.
    pub fn workers(storage: &Storage) -> Workers {
        // A cold start is not downtime: agents could reach the gateway all along.
        esteira_app::workers(storage, &esteira_app::process(storage), Timestamp::UNIX_EPOCH)
    }

    /// For the function that sends mail.
    pub async fn post(&self) -> Post {
        let mailer = match setting("ESTEIRA_MAIL_FROM") {
            Ok(from) => self.secret("ESTEIRA_SMTP_SECRET").await.and_then(|url| Mailer::smtp(url.trim(), &from)),
            Err(_) => Ok(Mailer::nowhere()),
        };
        let public_url = setting("ESTEIRA_PUBLIC_URL").or_else(|_| setting("ESTEIRA_GATEWAY_URL"));
        // Without mail there are no links, so a function that is run by hand needs neither setting.
        Post { mailer: Arc::new(mailer.unwrap_or_else(Mailer::broken)), public_url: public_url.unwrap_or_default() }
    }

    /// For the function that signs people in. Bad settings leave passwords working.
    pub async fn sso(&self) -> Option<Provider> {
        let issuer = setting("ESTEIRA_OIDC_ISSUER").ok()?;
        let provider = self.secret("ESTEIRA_OIDC_SECRET").await.and_then(|secret| {
            let (id, redirect) = (setting("ESTEIRA_OIDC_CLIENT_ID")?, setting("ESTEIRA_OIDC_REDIRECT_URL")?);
            Provider::new(issuer, id, secret.trim().to_owned(), redirect)
        });
        provider.inspect_err(|error| tracing::error!(%error, "single sign-on is off")).ok()
    }

    /// The secret that this environment variable names.
    pub(crate) async fn secret(&self, variable: &str) -> Result<String> {
        self.account.secret(&setting(variable)?).await
    }
}
