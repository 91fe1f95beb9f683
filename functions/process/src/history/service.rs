use std::collections::HashMap;
use std::sync::Arc;

use esteira_core::{Result, UserId};
use esteira_engine::{Activity, ActivityStatus};
use esteira_store::{Page, PageRequest, Storage};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::HISTORY;
use crate::driver::Driver;
use crate::instances::{InstanceDetail, InstanceFilter, InstanceId, InstanceView, Stage, Viewer};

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

    pub async fn get(&self, viewer: &Viewer<'_>, id: InstanceId) -> Result<InstanceDetail> {
        Ok((&viewer.instance(&self.storage.tenant(viewer), id).await?).into())
    }

    pub async fn activities(&self, viewer: &Viewer<'_>, id: InstanceId) -> Result<Vec<ActivityView>> {
        let db = self.storage.tenant(viewer);
        let model = self.driver.models.of(&db, &viewer.instance(&db, id).await?).await?;
        let entries = HISTORY.all(&db, id).await?;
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
        let steps = entries.into_iter().map(|entry| (entry.at, entry.events));
        Ok(esteira_engine::activities(steps).into_iter().map(view).collect())
    }
}
