use std::sync::Arc;

use esteira_core::{Error, Result, UserId};
use esteira_engine::{TokenId, UserTask};
use esteira_store::{Derived, Index, List};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use crate::forms::FormVersionId;
use crate::instances::{Instance, TokenRef};

const MOST_ROWS: usize = 25_000;

/// What the platform keeps about an open task besides what its model says.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TaskTerms {
    /// The version that was published when the task was created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<FormVersionId>,
    /// Whoever first delegated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<UserId>,
}

impl Instance {
    pub fn terms_of(&self, task: TokenId) -> TaskTerms {
        self.task_terms.get(&task).copied().unwrap_or_default()
    }
}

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form_version: Option<FormVersionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<UserId>,
    pub priority: i32,
    pub created: Timestamp,
}

impl TaskRow {
    pub fn new(instance: &Instance, token: TokenId, task: &UserTask) -> Self {
        let (within, terms) = (instance.state.instance_of(token), instance.terms_of(token));
        Self {
            id: TokenRef(instance.id, token),
            called: Some(within).filter(|within| *within != TokenId::ROOT),
            process: instance.definition_key_of(within).to_owned(),
            activity: task.activity_id.clone(),
            business_key: instance.business_key_of(within).map(str::to_owned),
            name: task.name.clone(),
            assignee: task.assignee.clone(),
            form_key: task.form_key.clone(),
            due: task.due,
            form_version: terms.form,
            owner: terms.owner,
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

/// Newest first.
pub fn open_tasks(audience: &Audience) -> List<TaskRow> {
    match audience {
        Audience::Managers => Index::uncounted("tasks").of(()),
        Audience::Assignee(name) => Index::uncounted("assigned-tasks").of(name),
        Audience::Candidate(name) => Index::uncounted("offered-tasks").of(name),
        Audience::Group(name) => Index::uncounted("group-tasks").of(name),
        Audience::Owner(user) => Index::uncounted("delegated-tasks").of(user),
    }
}

/// Those of them that have a due date, by that date.
pub fn due_tasks(audience: &Audience) -> List<TaskRow> {
    Index::uncounted("due-tasks").of(audience)
}

pub fn audiences(instance: &Instance, token: TokenId, task: &UserTask) -> Vec<Audience> {
    let mut all = Audience::awaited_by(task);
    all.extend([Audience::Managers].into_iter().chain(instance.terms_of(token).owner.map(Audience::Owner)));
    all
}

pub fn derive(instance: &Instance, rows: &mut Derived) {
    for (token, task) in instance.state.tasks() {
        let (row, audiences) = (TaskRow::new(instance, token, task), audiences(instance, token, task));
        rows.list(audiences.iter().map(open_tasks), (task.created, row.id), &row);
        if let Some(due) = task.due {
            rows.list(audiences.iter().map(due_tasks), (due, row.id), &row);
        }
    }
}
