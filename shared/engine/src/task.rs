//! Work for a person.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::tokens::TokenKind;
use crate::{Failure, State, TokenId, Variables};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserTask {
    #[serde(rename = "id")]
    pub activity_id: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(rename = "users", default, skip_serializing_if = "Vec::is_empty")]
    pub candidate_users: Vec<String>,
    #[serde(rename = "groups", default, skip_serializing_if = "Vec::is_empty")]
    pub candidate_groups: Vec<String>,
    #[serde(rename = "form", default, skip_serializing_if = "Option::is_none")]
    pub form_key: Option<String>,
    pub priority: i32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<Timestamp>,
    pub created: Timestamp,
}

impl State {
    /// Needs no step, since nothing in a model listens for these.
    pub fn replan_task(&mut self, id: TokenId, due: Option<Timestamp>, priority: i32) {
        if let Some(TokenKind::Task(task)) = self.tokens.get_mut(id).map(|token| &mut token.kind) {
            (task.due, task.priority) = (due, priority);
        }
    }
}

impl Run<'_> {
    pub(crate) fn save_task(&mut self, id: TokenId, variables: Variables) -> Result<(), Failure> {
        self.state.task(id).ok_or_else(task_not_found)?;
        crate::cmmn::reconsider(self, id);
        self.receive(id, variables)
    }
}

pub(crate) fn task_not_found() -> Failure {
    Failure::new("task_not_found", "A tarefa não existe ou já terminou.")
}
