//! Telling people about something. Any crate commits a notice with its own change; the identity group delivers it.

use esteira_core::{KeyPart, Role, UserId, Uuid, normal_name};
use esteira_store::Tx;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// These keep a work row far below the store's limit, whatever a model or a bot supplies.
const RECIPIENTS_A_ROW: usize = 100;
const LONGEST_NAME: usize = 255;
const LONGEST_TEXT: usize = 2_000;

/// What people set their preferences by. The names are stored and shown, so they never change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NoticeKind {
    TaskAssigned,
    TaskOffered,
    TaskDelegated,
    TaskCommented,
    BotAlert,
}

impl NoticeKind {
    pub const ALL: &[Self] =
        &[Self::TaskAssigned, Self::TaskOffered, Self::TaskDelegated, Self::TaskCommented, Self::BotAlert];

    /// Alerts come in storms, so mail for them is asked for.
    pub fn is_mailed_by_default(self) -> bool {
        self != Self::BotAlert
    }
}

/// Only active members of the tenant are reached. Anyone else, an API key included, is passed over.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    User(UserId),
    Email(String),
    ProcessRole(String),
    Role(Role),
}

impl Recipient {
    /// A person as a model names one: by user id or by e-mail address.
    pub fn named(name: &str) -> Self {
        name.trim().parse().map_or_else(|_| Self::Email(name.to_owned()), |id| Self::User(UserId(id)))
    }

    fn normal(self) -> Self {
        match self {
            Self::Email(name) => Self::Email(clip(&normal_name(&name), LONGEST_NAME)),
            Self::ProcessRole(name) => Self::ProcessRole(clip(&normal_name(&name), LONGEST_NAME)),
            other => other,
        }
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    #[serde(rename = "type")]
    pub kind: NoticeKind,
    /// Plain text, as is `text`.
    pub title: String,
    pub text: String,
    /// The API path of what it is about, such as `/api/a/tasks/…`.
    pub resource: Option<String>,
}

/// A notice on its way.
#[derive(Serialize, Deserialize)]
pub struct Delivery {
    pub id: Uuid,
    pub notice: Notice,
    pub to: Vec<Recipient>,
    /// Users up to this one have had it.
    pub after: Option<UserId>,
}

impl Work for Delivery {
    const KIND: &'static str = "notify";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        (self.id, self.after.map_or(Uuid::nil(), |user| user.0))
    }
}

/// Have these people told if `tx`, which is a tenant's, commits. It adds a work row, and no record or read.
/// Someone who is named in several ways among a hundred recipients is told once.
pub fn notify(tx: &mut Tx<'_>, to: impl IntoIterator<Item = Recipient>, notice: Notice) {
    let notice = Notice { title: clip(&notice.title, LONGEST_NAME), text: clip(&notice.text, LONGEST_TEXT), ..notice };
    for to in to.into_iter().map(Recipient::normal).collect::<Vec<_>>().chunks(RECIPIENTS_A_ROW) {
        let delivery = Delivery { id: tx.db().clock().new_id(), notice: notice.clone(), to: to.to_vec(), after: None };
        tx.schedule(tx.db().now(), &delivery);
    }
}

fn clip(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}
