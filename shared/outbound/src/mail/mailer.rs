use std::path::{Path, PathBuf};
use std::time::Duration;

use esteira_core::{Error, Result};
use lettre::message::Mailbox;
use lettre::message::header::ContentTransferEncoding::{Binary, QuotedPrintable};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::Mail;

/// Servers refuse a client that opens many.
const CONNECTIONS: usize = 4;
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(10);
const WAIT_FOR_SERVER: Duration = Duration::from_secs(30);
/// Permanent by SMTP's rules, but they refuse our login and not the mail, which can go once the operator mends that.
const LOGIN_REFUSALS: [u16; 4] = [530, 534, 535, 538];

/// Where an installation's mail goes.
pub struct Mailer(Route);

enum Route {
    Smtp(Box<Smtp>),
    Folder(PathBuf),
    Nowhere,
    Broken(Error),
}

struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    connections: Semaphore,
}

/// An outcome that another attempt would not change.
#[must_use]
pub enum Sent {
    Accepted,
    /// With the reason, for the log.
    Refused(String),
}

impl Mailer {
    /// `url` is `smtps://user:password@host`, or `smtp://…?tls=required` for STARTTLS.
    pub fn smtp(url: &str, from: &str) -> Result<Self> {
        let unusable = |why: &dyn std::fmt::Display| Error::internal(format_args!("the SMTP URL is unusable: {why}"));
        let parsed = url::Url::parse(url).map_err(|error| unusable(&error))?;
        let encrypted = parsed.scheme() == "smtps" || parsed.query() == Some("tls=required");
        if parsed.password().is_some() && !encrypted && !crate::is_loopback(&parsed) {
            return Err(unusable(&"its password would travel in clear; use smtps:// or ?tls=required"));
        }
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url).map_err(|error| unusable(&error))?.build();
        let from = from.parse().map_err(|_| Error::internal("ESTEIRA_MAIL_FROM must be an e-mail address"))?;
        Ok(Self(Route::Smtp(Box::new(Smtp { transport, from, connections: Semaphore::new(CONNECTIONS) }))))
    }

    /// Each mail becomes an `.eml` file there.
    pub fn folder(path: PathBuf) -> Self {
        Self(Route::Folder(path))
    }

    /// For where there is no folder that anyone could read.
    pub fn nowhere() -> Self {
        Self(Route::Nowhere)
    }

    /// Fails every mail, which then waits. Bad mail settings must not stop a worker's other work.
    pub fn broken(cause: Error) -> Self {
        Self(Route::Broken(cause))
    }

    /// After an error the mail may or may not have gone.
    pub async fn send(&self, mail: &Mail) -> Result<Sent> {
        match &self.0 {
            Route::Smtp(smtp) => match mail.compose(&smtp.from, QuotedPrintable) {
                Some(message) => smtp.send(message).await,
                None => Ok(bad_address()),
            },
            Route::Folder(folder) => write(folder, mail).await,
            Route::Nowhere => Ok(Sent::Refused("no SMTP server is set".into())),
            Route::Broken(cause) => Err(cause.clone()),
        }
    }

    /// The same for a sender that can do nothing about a refusal.
    pub async fn send_or_drop(&self, mail: &Mail) -> Result<()> {
        if let Sent::Refused(why) = self.send(mail).await? {
            tracing::warn!(mail = %mail.id, why, "a mail was dropped");
        }
        Ok(())
    }
}

impl Smtp {
    async fn send(&self, message: Message) -> Result<Sent> {
        let slow = |_| Error::unavailable("the SMTP server did not answer in time");
        let _connection = timeout(WAIT_FOR_CONNECTION, self.connections.acquire()).await.map_err(slow)?;
        let Err(error) = timeout(WAIT_FOR_SERVER, self.transport.send(message)).await.map_err(slow)? else {
            return Ok(Sent::Accepted);
        };
        match error.status().map(u16::from) {
            Some(code @ 500..) if !LOGIN_REFUSALS.contains(&code) => Ok(Sent::Refused(error.to_string())),
            _ => Err(Error::unavailable(format_args!("SMTP: {error}"))),
        }
    }
}

async fn write(folder: &Path, mail: &Mail) -> Result<Sent> {
    let from = "esteira@localhost".parse().map_err(Error::internal)?;
    // Unencoded, so that a link can be copied from the file.
    let Some(message) = mail.compose(&from, Binary) else { return Ok(bad_address()) };
    let path = folder.join(format!("{}.eml", mail.id));
    let mut options = tokio::fs::File::options();
    #[cfg(unix)]
    options.mode(0o600);
    let written = async {
        let mut file = options.create(true).truncate(true).write(true).open(&path).await?;
        file.write_all(&message.formatted()).await?;
        file.flush().await
    };
    written.await.map_err(|error| Error::unavailable(format_args!("cannot write {}: {error}", path.display())))?;
    tracing::info!(path = %path.display(), "ESTEIRA_SMTP_URL is not set, so a mail was written to a file");
    Ok(Sent::Accepted)
}

fn bad_address() -> Sent {
    Sent::Refused("its address is not valid in SMTP".into())
}
