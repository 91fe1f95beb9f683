//! Comments on tasks. They are never changed, and outlive their task.

use esteira_core::rights::{Manage, Person};
use esteira_core::{Result, UserId, Uuid, Valid, valid};
use esteira_events::{Notice, NoticeKind};
use esteira_store::{Derived, Index, Order, Record, Window, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::{access, task_not_found};
use super::audience::Audience;
use super::{Access, CompletedTask, OpenTask, Tasks, notices};
use crate::instances::{Instance, TokenRef};

/// Of a task.
const COMMENTS: Index<Uuid> = Index::uncounted("task-comments");

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewComment {
    /// Plain text.
    #[garde(length(chars, max = 4_000), custom(is_not_blank))]
    message: String,
}

/// It is both stored and shown.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    id: Uuid,
    task_id: TokenRef,
    user_id: UserId,
    /// The author's address at the time.
    user_email: String,
    message: String,
    created_at: Timestamp,
}

impl Record for Comment {
    const KIND: &'static str = "task-comment";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([COMMENTS.of(self.task_id)], self.id, &self.id);
    }
}

impl Tasks {
    /// Its assignee, its owner and whoever started its instance are told.
    pub async fn comment(&self, person: &Person, id: TokenRef, new: Valid<NewComment>) -> Result<Comment> {
        let db = self.storage.tenant(person);
        let open = OpenTask::read(&db, person, id, Access::Act).await?;
        let followers = open.terms().owner.into_iter().chain(open.instance.started_by).map(Audience::Owner);
        let told: Vec<_> = followers.chain(Audience::assignee_of(&open.task)).collect();
        let notice = open.notice(NoticeKind::TaskCommented, &format!("{} comentou", person.email));
        let notice = Notice { text: format!("{}\n\n{}", notice.text, new.message), ..notice };
        retry(|| async {
            let mut tx = db.tx();
            notices::tell(&mut tx, person, told.clone(), notice.clone());
            let comment = tx.insert(Comment {
                id: db.clock().new_id(),
                task_id: id,
                user_id: person.user,
                user_email: person.email.clone(),
                message: new.message.clone(),
                created_at: db.now(),
            });
            tx.commit().await.map(|()| comment)
        })
        .await
    }

    /// Oldest first. Of a task that has been cancelled, only managers and the instance's starter read them.
    pub async fn comments(&self, person: &Person, id: TokenRef, window: &Window) -> Result<Vec<Comment>> {
        let (db, list) = (self.storage.tenant(person), [COMMENTS.of(id)]);
        let instance = db.get::<Instance>(&id.0).await?.ok_or_else(task_not_found)?;
        let oversees = person.may::<Manage>() || instance.started_by == Some(person.user);
        let may_read = match instance.state.task(id.1) {
            Some(task) => access(person, &instance, id.1, task) >= Access::Read,
            None => match db.get::<CompletedTask>(&id).await? {
                Some(completed) => oversees || completed.is_visible_to(person),
                None => oversees && !db.rows(&list, Order::Ascending, 0, 1).await?.is_empty(),
            },
        };
        if !may_read {
            return Err(task_not_found());
        }
        db.existing(&db.rows(&list, Order::Ascending, window.offset(), window.size()).await?).await
    }
}

fn is_not_blank(text: &str, _: &()) -> garde::Result {
    valid::ensure(!text.trim().is_empty(), "não pode ficar em branco")
}
