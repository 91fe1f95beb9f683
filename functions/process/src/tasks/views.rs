use esteira_core::UserId;
use esteira_engine::Variables;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::records::TaskRow;
use crate::forms::{FormVersionDetail, FormVersionId};
use crate::instances::{InstanceRef, TokenRef};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskView {
    id: TokenRef,
    name: Option<String>,
    task_definition_key: String,
    process_instance_id: InstanceRef,
    process_definition_key: String,
    business_key: Option<String>,
    /// A user id, or an e-mail address where the model names one.
    assignee: Option<String>,
    /// Whoever delegated it.
    owner: Option<UserId>,
    form_key: Option<String>,
    /// The form's version that was published when the task was created, if any was.
    form_version_id: Option<FormVersionId>,
    priority: i32,
    due_date: Option<Timestamp>,
    create_time: Timestamp,
}

impl From<TaskRow> for TaskView {
    fn from(row: TaskRow) -> Self {
        Self {
            id: row.id,
            name: row.name,
            task_definition_key: row.activity.to_string(),
            process_instance_id: InstanceRef(row.id.0, row.called.unwrap_or_default()),
            process_definition_key: row.process,
            business_key: row.business_key,
            assignee: row.assignee,
            form_key: row.form_key,
            form_version_id: row.form_version,
            owner: row.owner,
            priority: row.priority,
            due_date: row.due,
            create_time: row.created,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskDetail {
    #[serde(flatten)]
    pub task: TaskView,
    pub description: Option<String>,
    pub candidate_users: Vec<String>,
    pub candidate_groups: Vec<String>,
    /// The version that `formVersionId` names.
    pub form: Option<FormVersionDetail>,
    /// Those that the task sees.
    #[schema(value_type = Object)]
    pub variables: Variables,
}
