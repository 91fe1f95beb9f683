use std::sync::Arc;

use esteira_outbound::mail::Mailer;

/// What the workers need to write to people.
#[derive(Clone)]
pub struct Post {
    pub mailer: Arc<Mailer>,
    /// The base of the links in a mail.
    pub public_url: String,
}
