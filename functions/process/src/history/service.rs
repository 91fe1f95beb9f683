use std::collections::HashMap;
use std::sync::Arc;

use esteira_core::{Result, UserId};
use esteira_engine::{Activity, ActivityStatus, TokenId};
use esteira_store::{Page, PageRequest, Storage};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::HISTORY;
use crate::driver::Driver;
use crate::instances::{InstanceDetail, InstanceFilter, InstanceRef, InstanceView, Stage, Viewer};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActivityView {
    activity_id: String,
    activity_name: Option<String>,
    /// The XML element's name.
    activity_type: &'static str,
    /// `ACTIVE`, `COMPLETED` or `CANCELLED`.
    status: &'static str,
    start_time: Timestamp,
    end_time: Option<Timestamp>,
    /// Who completed a user task.
    completed_by: Option<UserId>,
}

pub struct History {
    storage: Storage,
    driver: Arc<Driver>,
}

impl History {
    pub fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    pub async fn list(
        &self,
        viewer: &Viewer<'_>,
        filter: &InstanceFilter,
        request: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        viewer.page(&self.storage.tenant(viewer), Stage::Ended, filter, request).await
    }

    pub async fn get(&self, viewer: &Viewer<'_>, id: InstanceRef) -> Result<InstanceDetail> {
        viewer.detail(&self.storage.tenant(viewer), id).await
    }

    pub async fn activities(&self, viewer: &Viewer<'_>, id: InstanceRef) -> Result<Vec<ActivityView>> {
        let db = self.storage.tenant(viewer);
        let (_, part) = viewer.part(&db, id).await?;
        let model = self.driver.models.get(&db, &part.row.2.0, part.row.2.1).await?;
        let entries = HISTORY.slice(&db, id.0, part.history.start, part.history.len() as u32).await?;
        let completers: HashMap<_, _> = entries.iter().filter_map(|entry| entry.completed).collect();
        let view = |Activity { activity_id, status, start, end, token }| ActivityView {
            activity_name: model.element_name(&activity_id).map(str::to_owned),
            activity_type: model.element_type(&activity_id).unwrap_or_default(),
            activity_id: activity_id.to_string(),
            status: match status {
                ActivityStatus::Active => "ACTIVE",
                ActivityStatus::Completed => "COMPLETED",
                ActivityStatus::Cancelled => "CANCELLED",
            },
            start_time: start,
            end_time: end,
            completed_by: token.and_then(|token| completers.get(&token).copied()),
        };
        let steps = entries.into_iter().map(|mut entry| match id.1 {
            TokenId::ROOT => (entry.at, entry.events),
            called => (entry.at, entry.called.remove(&called).unwrap_or_default()),
        });
        Ok(esteira_engine::activities(steps).into_iter().map(view).collect())
    }
}
