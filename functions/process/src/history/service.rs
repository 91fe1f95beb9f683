use std::collections::HashMap;
use std::sync::Arc;

use esteira_core::{Result, UserId};
use esteira_engine::{Activity, ActivityStatus, Decided, TokenId, Variables};
use esteira_store::{Page, PageRequest, Storage};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::of_part;
use crate::decisions::MatchedRuleView;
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

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionStepView {
    activity_id: String,
    decision_key: String,
    version: u32,
    time: Timestamp,
    matched_rules: Vec<MatchedRuleView>,
    /// Those that the step set.
    #[schema(value_type = Object)]
    variables: Variables,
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

    pub async fn decisions(&self, viewer: &Viewer<'_>, id: InstanceRef) -> Result<Vec<DecisionStepView>> {
        let db = self.storage.tenant(viewer);
        let entries = of_part(&db, &viewer.part(&db, id).await?.1).await?;
        let steps = entries.into_iter().flat_map(|entry| entry.decided.into_iter().map(move |it| (entry.at, it)));
        let view = |(time, step): (_, Decided)| DecisionStepView {
            activity_id: step.activity_id.to_string(),
            decision_key: step.key,
            version: step.version,
            time,
            matched_rules: step.rules.into_iter().map(Into::into).collect(),
            variables: step.variables,
        };
        Ok(steps.filter(|(_, step)| step.instance == id.1).map(view).collect())
    }

    pub async fn activities(&self, viewer: &Viewer<'_>, id: InstanceRef) -> Result<Vec<ActivityView>> {
        let db = self.storage.tenant(viewer);
        let (_, part) = viewer.part(&db, id).await?;
        let model = self.driver.models.get(&db, &part.row.2.0, part.row.2.1).await?;
        let entries = of_part(&db, &part).await?;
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
