use esteira_core::Uuid;
use lettre::Message;
use lettre::message::header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue};
use lettre::message::{Body, Mailbox};
use serde::{Deserialize, Serialize};

/// Plain text for one address, so nothing in it is ever read as markup.
#[derive(Serialize, Deserialize)]
pub struct Mail {
    /// It becomes the Message-ID, by which a mailbox can tell a repeat.
    pub id: Uuid,
    pub to: String,
    pub subject: String,
    pub text: String,
}

impl Mail {
    /// None when `to` is not an address that SMTP can carry.
    pub(super) fn compose(&self, from: &Mailbox, encoding: ContentTransferEncoding) -> Option<Message> {
        // RFC 3834: it keeps out-of-office replies away.
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        Message::builder()
            .message_id(Some(format!("<{}@{}>", self.id.simple(), from.email.domain())))
            .from(from.clone())
            .to(Mailbox::new(None, self.to.parse().ok()?))
            .subject(self.subject.replace(char::is_control, " "))
            .header(ContentType::TEXT_PLAIN)
            .raw_header(automatic)
            .body(Body::new_with_encoding(self.text.clone(), encoding).ok()?)
            .ok()
    }
}
