//! The worker makes each link as it mails it, so only its digest is ever stored.

use std::sync::Arc;
use std::time::Duration;

use esteira_core::{KeyPart, Result, UserId, Uuid, later, secret};
use esteira_outbound::mail::{Mail, tried_for_too_long};
use esteira_store::ports::Lane;
use esteira_store::work::{Job, Work};
use esteira_store::{Record, Tx, retry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Post;
use crate::users::find_by_email;

const RESET_LIFE: Duration = Duration::from_secs(60 * 60);
const INVITATION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct PasswordLink {
    pub digest: String,
    pub user: UserId,
    /// Setting a password raises the user's, which is what makes a link work once.
    pub generation: u32,
    pub expires: Timestamp,
}

impl Record for PasswordLink {
    const KIND: &'static str = "password-link";
    type Id = String;

    fn id(&self) -> String {
        self.digest.clone()
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Reset,
    /// To the tenant of this name.
    Invitation(String),
}

#[derive(Serialize, Deserialize)]
pub struct LinkWanted {
    id: Uuid,
    email: String,
    occasion: Occasion,
    asked: Timestamp,
}

impl Work for LinkWanted {
    const KIND: &'static str = "mail-password-link";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.id
    }
}

/// `tx` is the platform's. The address need not be anyone's.
pub fn ask_for_link(tx: &mut Tx<'_>, email: &str, occasion: Occasion) {
    let (id, asked) = (tx.db().clock().new_id(), tx.db().now());
    tx.schedule(asked, &LinkWanted { id, email: email.to_owned(), occasion, asked });
}

pub async fn mail_link(post: Arc<Post>, Job { db: platform, work, .. }: Job<LinkWanted>) -> Result<()> {
    let user = find_by_email(&platform, &work.email).await?.filter(|user| !user.deactivated);
    let Some(user) = user.filter(|_| !tried_for_too_long(&platform, work.asked)) else { return Ok(()) };
    let (life, subject, opening) = match &work.occasion {
        Occasion::Reset => (
            RESET_LIFE,
            "Redefinição de senha".to_owned(),
            "Alguém pediu para redefinir a sua senha. Se não foi você, ignore esta mensagem.\n\
             Para escolher outra, abra este link em até uma hora:"
                .to_owned(),
        ),
        Occasion::Invitation(tenant) => (
            INVITATION_LIFE,
            format!("Convite para {tenant}"),
            format!("Você recebeu acesso a {tenant}.\nPara escolher a sua senha, abra este link em até sete dias:"),
        ),
    };
    let (token, expires) = (secret::generate(), later(platform.now(), life));
    let link = PasswordLink { digest: secret::digest(&token), user: user.id, generation: user.generation, expires };
    let link = platform.draft(link);
    retry(|| platform.save(&link)).await?;
    // A browser sends no fragment, so the token reaches no log.
    let text = format!("{opening}\n\n{}/reset-password#token={token}\n", post.public_url.trim_end_matches('/'));
    let subject = format!("Esteira: {subject}");
    post.mailer.send_or_drop(&Mail { id: platform.clock().new_id(), to: user.email.clone(), subject, text }).await
}
