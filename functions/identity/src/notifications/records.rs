use esteira_core::UserId;
use esteira_events::Notice;
use esteira_store::{Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Of a user. Each notification is in one of the two.
pub const UNREAD: Index<NotificationId> = Index::counted("unread-notifications");
pub const READ: Index<NotificationId> = Index::counted("read-notifications");

esteira_core::id!(NotificationId);

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub id: NotificationId,
    pub user_id: UserId,
    #[serde(flatten)]
    pub notice: Notice,
    pub created_at: Timestamp,
    pub read_at: Option<Timestamp>,
}

impl Record for Notification {
    const KIND: &'static str = "notification";
    type Id = NotificationId;

    fn id(&self) -> NotificationId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        let index = if self.read_at.is_some() { READ } else { UNREAD };
        rows.list([index.of(self.user_id)], self.id, &self.id);
    }
}
