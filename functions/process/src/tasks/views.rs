use esteira_engine::Variables;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::records::TaskRow;
use crate::instances::{InstanceRef, TokenRef};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct TaskFilter {
    pub process_instance_id: Option<InstanceRef>,
    /// Only tasks that are assigned to the caller.
    #[serde(default)]
    #[param(required = false)]
    pub mine: bool,
}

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
    form_key: Option<String>,
    /// Null, since the platform holds no forms.
    form_version_id: Option<String>,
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
            form_version_id: None,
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
    /// The instance's.
    #[schema(value_type = Object)]
    pub variables: Variables,
}
