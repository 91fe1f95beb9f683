use std::sync::Arc;

use esteira_core::{Error, Result};
use esteira_engine::{TokenId, UserTask};
use esteira_store::{Derived, Index};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::access::normal;
use crate::instances::{Instance, TokenRef};

const MOST_ROWS: usize = 25_000;

pub const OPEN_TASKS: Index<TaskRow> = Index::uncounted("tasks");
/// Of a person's name.
pub const ASSIGNED: Index<TaskRow> = Index::uncounted("assigned-tasks");
/// Of a person's name: tasks that they are a candidate for, and that nobody has taken.
pub const OFFERED: Index<TaskRow> = Index::uncounted("offered-tasks");
/// The same for a candidate group.
const OFFERED_TO_GROUP: Index<TaskRow> = Index::uncounted("group-tasks");

/// What a list shows of a task, so that reading a page loads no instance.
#[derive(Serialize, Deserialize)]
pub struct TaskRow {
    pub id: TokenRef,
    /// The called instance that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub called: Option<TokenId>,
    pub process: String,
    pub activity: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub business_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Timestamp>,
    pub priority: i32,
    pub created: Timestamp,
}

impl TaskRow {
    pub fn new(instance: &Instance, token: TokenId, task: &UserTask) -> Self {
        let owner = instance.state.instance_of(token);
        Self {
            id: TokenRef(instance.id, token),
            called: Some(owner).filter(|owner| *owner != TokenId::ROOT),
            process: instance.definition_key_of(owner).to_owned(),
            activity: task.activity_id.clone(),
            business_key: instance.business_key_of(owner).map(str::to_owned),
            name: task.name.clone(),
            assignee: task.assignee.clone(),
            form_key: task.form_key.clone(),
            due: task.due,
            priority: task.priority,
            created: task.created,
        }
    }
}

/// Before any is made, since a small model can ask for millions.
pub fn check_inbox_rows(instance: &Instance) -> Result<()> {
    let rows = |(_, task): (_, &UserTask)| 1 + (task.candidate_users.len() + task.candidate_groups.len());
    if instance.state.tasks().map(rows).sum::<usize>() > MOST_ROWS {
        let message = format!("As tarefas abertas da instância e seus candidatos passariam de {MOST_ROWS}, somados.");
        return Err(Error::invalid("too_many_tasks", message));
    }
    Ok(())
}

pub fn derive(instance: &Instance, rows: &mut Derived) {
    for (token, task) in instance.state.tasks() {
        let mut lists = vec![OPEN_TASKS.of(())];
        if let Some(assignee) = &task.assignee {
            lists.push(ASSIGNED.of(normal(assignee)));
        } else {
            lists.extend(task.candidate_users.iter().map(|user| OFFERED.of(normal(user))));
            lists.extend(task.candidate_groups.iter().map(|group| OFFERED_TO_GROUP.of(normal(group))));
        }
        let row = TaskRow::new(instance, token, task);
        rows.list(lists, (task.created, row.id), &row);
    }
}
