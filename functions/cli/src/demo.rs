//! `esteira demo`: the invoice example, set up on a store that is deleted on exit.

use esteira_app::App;
use esteira_bots::NewBot;
use esteira_core::rights::Proof;
use esteira_core::{Error, Result, Valid};
use esteira_http::{Authenticate, Client};
use esteira_identity::{Login, NewTenant, NewUser, TenantChoice};

use crate::first_admin::{self, DEFAULT_EMAIL};
use crate::say;
use crate::server::Server;

const PROCESS: &[u8] = include_bytes!("../../../examples/invoice.bpmn");
const BOT: &str = include_str!("../../../examples/bot.py");
const NEXT_STEPS: &str = include_str!("demo.txt");
const TENANT: &str = "demo";

pub async fn serve(address: &str) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("esteira-demo-").tempdir().map_err(Error::internal)?;
    let bot = folder.path().join("bot.py");
    std::fs::write(&bot, BOT).map_err(Error::internal)?;
    let server = Server::open(&folder.path().join("data"), address).await?;
    let password = first_admin::random_password();
    let (token, secret) = set_up(&server.app, &password).await?;
    let blanks = [
        ("<url>", server.url.as_str()),
        ("<email>", DEFAULT_EMAIL),
        ("<password>", &password),
        ("<tenant>", TENANT),
        ("<token>", &token),
        ("<secret>", &secret),
        ("<bot>", &bot.to_string_lossy()),
    ];
    say(&blanks.iter().fold(NEXT_STEPS.to_owned(), |text, (blank, value)| text.replace(blank, value)))?;
    server.run().await;
    Ok(())
}

/// Returns an access token for the tenant, and the bot's secret.
async fn set_up(app: &App, password: &str) -> Result<(String, String)> {
    let (identity, authenticator) = (&app.identity, &app.wiring.authenticator);
    identity.users.create_first_admin(NewUser::first_admin(DEFAULT_EMAIL, password)?).await?;
    let login = Valid::new(Login { email: DEFAULT_EMAIL.into(), password: password.into() })?;
    let admin =
        authenticator.authenticate(&identity.sessions.login(login, &Client::default()).await?.access_token).await?;
    let tenant = Valid::new(NewTenant { slug: TENANT.into(), name: "Demo".into(), timezone: None })?;
    identity.tenants.create(&Proof::prove(admin.clone())?, tenant).await?;
    let choice = Valid::new(TenantChoice { tenant_slug: TENANT.into() })?;
    let token = identity.sessions.select_tenant(&Proof::prove(admin)?, choice).await?.access_token;
    let admin = authenticator.authenticate(&token).await?;
    app.process.definitions.deploy(&Proof::prove(admin.clone())?, PROCESS.into()).await?;
    let bot =
        Valid::new(NewBot { key: "fiscal".into(), name: "Files invoices".into(), silence_timeout_seconds: None })?;
    Ok((token, app.bots.registry.create(&Proof::prove(admin)?, bot).await?.secret))
}
