use std::sync::Arc;

use esteira_core::rights::{Manager, TenantAccess};
use esteira_core::{Error, Result, UserId, Valid, patch};
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry};
use garde::Validate;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::event::EventLevel;
use super::records::{Issue, IssueId, IssueRow, IssueStatus};
use super::views::{IssueHourView, IssueView};
use crate::hours::{LastHours, start_of};
use crate::samples::Shown;
use crate::{Tenancy, text};

const SORTED_BY: &str = "lastSeen";

#[derive(Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct IssueFilter {
    status: Option<IssueStatus>,
    /// A bot's key.
    bot: Option<String>,
    level: Option<EventLevel>,
    environment: Option<String>,
    assignee: Option<UserId>,
    /// Text in the title or the culprit, in any letter case.
    q: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct IssueChange {
    status: Option<IssueStatus>,
    /// A member's user id, or null for nobody.
    #[serde(default, deserialize_with = "patch::present")]
    assignee: Option<Option<UserId>>,
}

pub struct Issues {
    storage: Storage,
    tenancy: Arc<dyn Tenancy>,
}

impl Issues {
    pub fn new(storage: Storage, tenancy: Arc<dyn Tenancy>) -> Self {
        Self { storage, tenancy }
    }

    pub async fn list(&self, manager: &Manager, filter: IssueFilter, request: &PageRequest) -> Result<Page<IssueView>> {
        let db = self.storage.tenant(manager);
        let statuses = IssueStatus::ALL.into_iter().filter(|status| filter.status.is_none_or(|only| only == *status));
        let lists: Vec<_> = statuses.map(IssueStatus::list).collect();
        let rows = match filter == (IssueFilter { status: filter.status, ..IssueFilter::default() }) {
            true => db.page(&lists, SORTED_BY, request).await?,
            false => db.page_where(&lists, SORTED_BY, request, filter.into_test()).await?,
        };
        let ids: Vec<_> = rows.content.iter().map(|row| row.id).collect();
        Ok(rows.holding(db.existing::<Issue>(&ids).await?).map(Into::into))
    }

    pub async fn get(&self, manager: &Manager, id: IssueId) -> Result<IssueView> {
        Ok(require(&self.storage.tenant(manager), id).await?.into_inner().into())
    }

    pub async fn change(&self, manager: &Manager, id: IssueId, change: Valid<IssueChange>) -> Result<IssueView> {
        let db = self.storage.tenant(manager);
        if let Some(Some(user)) = change.assignee
            && !self.tenancy.is_member(manager.tenant_id(), user).await?
        {
            return Err(Error::invalid_field("assignee", "não é membro deste tenant"));
        }
        retry(|| async {
            let mut issue = require(&db, id).await?;
            if let Some(status) = change.status {
                issue.set_status(status, db.now());
            }
            issue.row.assignee = change.assignee.unwrap_or(issue.row.assignee);
            db.save(&issue).await.map(|()| issue.into_inner().into())
        })
        .await
    }

    pub async fn events(&self, manager: &Manager, id: IssueId) -> Result<Vec<Shown>> {
        let db = self.storage.tenant(manager);
        require(&db, id).await?.samples.newest_first(&db, id.0).await
    }

    pub async fn series(&self, manager: &Manager, id: IssueId, last: LastHours) -> Result<Vec<IssueHourView>> {
        let db = self.storage.tenant(manager);
        let issue = require(&db, id).await?;
        let view = |hour| IssueHourView { hour: start_of(hour), count: issue.hours.get(&hour).copied().unwrap_or(0) };
        Ok(last.until(db.now()).map(view).collect())
    }
}

impl IssueFilter {
    fn into_test(self) -> impl Fn(&IssueRow) -> bool {
        let found_in = text::search(self.q.as_deref());
        move |row| {
            self.bot.as_ref().is_none_or(|bot| *bot == row.bot)
                && self.level.is_none_or(|level| level == row.level)
                && self.environment.as_ref().is_none_or(|name| row.environments.contains(name))
                && self.assignee.is_none_or(|user| Some(user) == row.assignee)
                && (found_in(&row.title) || row.culprit.as_deref().is_some_and(&found_in))
        }
    }
}

async fn require(db: &Db, id: IssueId) -> Result<Stored<Issue>> {
    db.get(&id).await?.ok_or_else(|| Error::not_found("issue_not_found", "Issue não encontrada."))
}
