//! Tasks that people have completed. Each is written once, in the commit that completes it.

use esteira_core::rights::Member;
use esteira_core::{Result, UserId};
use esteira_store::{Derived, Index, Order, Record, Window};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::audience::Audience;
use super::records::TaskRow;
use super::views::TaskView;
use super::{OpenTask, Tasks};
use crate::instances::TokenRef;

/// Of an audience.
const COMPLETED: Index<TokenRef> = Index::uncounted("completed-tasks");

#[derive(Serialize, Deserialize)]
pub struct CompletedTask {
    task: TaskRow,
    by: UserId,
    at: Timestamp,
    /// Its assignee and candidates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    named: Vec<Audience>,
}

impl CompletedTask {
    pub(super) fn new(open: &OpenTask, by: UserId, at: Timestamp) -> Self {
        Self { task: open.row(), by, at, named: Audience::named_by(&open.task).collect() }
    }

    pub(super) fn is_visible_to(&self, member: &Member) -> bool {
        let held = Audience::visible_to(member);
        self.audiences().any(|audience| held.contains(&audience))
    }

    /// It is also the task of whoever completed it, and of whoever delegated it.
    fn audiences(&self) -> impl Iterator<Item = Audience> {
        let holders = [self.by].into_iter().chain(self.task.owner).map(|user| Audience::Assignee(user.to_string()));
        holders.chain([Audience::Managers]).chain(self.named.iter().cloned())
    }
}

impl Record for CompletedTask {
    const KIND: &'static str = "completed-task";
    type Id = TokenRef;

    fn id(&self) -> TokenRef {
        self.task.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list(self.audiences().map(|audience| COMPLETED.of(audience)), (self.at, self.task.id), &self.task.id);
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompletedTaskView {
    #[serde(flatten)]
    task: TaskView,
    completed_by: UserId,
    end_time: Timestamp,
}

impl Tasks {
    /// The last to be completed comes first.
    pub async fn completed(&self, member: &Member, window: &Window) -> Result<Vec<CompletedTaskView>> {
        let db = self.storage.tenant(member);
        let lists: Vec<_> = Audience::visible_to(member).iter().map(|audience| COMPLETED.of(audience)).collect();
        let ids = db.rows(&lists, Order::Descending, window.offset(), window.size()).await?;
        let view = |it: CompletedTask| CompletedTaskView { task: it.task.into(), completed_by: it.by, end_time: it.at };
        Ok(db.existing(&ids).await?.into_iter().map(view).collect())
    }
}
