//! An instance between two steps.

use serde::{Deserialize, Serialize};

use crate::tokens::{Token, TokenKind, Tokens};
use crate::{Status, TokenId, UserTask, Variables, Wait, WaitKind, is_default};

/// The default is an instance that has not started.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) status: Status,
    #[serde(rename = "vars", skip_serializing_if = "Variables::is_empty")]
    pub(crate) variables: Variables,
    #[serde(skip_serializing_if = "Tokens::is_empty")]
    pub(crate) tokens: Tokens,
    /// The last id given out.
    #[serde(rename = "last", skip_serializing_if = "is_default")]
    pub(crate) last_token: TokenId,
}

impl State {
    pub fn status(&self) -> Status {
        self.status
    }

    /// The instance's own, without those local to a path or a scope.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    pub fn task(&self, id: TokenId) -> Option<&UserTask> {
        as_task(self.tokens.get(id)?)
    }

    /// Oldest first.
    pub fn tasks(&self) -> impl Iterator<Item = (TokenId, &UserTask)> {
        self.tokens.iter().filter_map(|(id, token)| Some((id, as_task(token)?)))
    }

    pub fn wait(&self, id: TokenId) -> Option<Wait> {
        as_wait(id, self.tokens.get(id)?)
    }

    /// Oldest first.
    pub fn waits(&self) -> impl Iterator<Item = Wait> {
        self.tokens.iter().filter_map(|(id, token)| as_wait(id, token))
    }
}

fn as_task(token: &Token) -> Option<&UserTask> {
    match &token.kind {
        TokenKind::Task(task) => Some(task),
        _ => None,
    }
}

fn as_wait(id: TokenId, token: &Token) -> Option<Wait> {
    let kind = match &token.kind {
        TokenKind::Timer(alarm) | TokenKind::ArmedTimer(alarm) => WaitKind::Timer { due: alarm.due },
        TokenKind::Bot => WaitKind::Bot,
        _ => return None,
    };
    Some(Wait { id, activity_id: token.element.clone(), kind })
}
