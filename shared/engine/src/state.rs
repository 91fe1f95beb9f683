//! An instance between two steps, with those that it has called.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::job::Stage;
use crate::tokens::{Token, TokenKind, Tokens};
use crate::{Call, Status, TokenId, UserTask, Variables, Wait, WaitKind, is_default};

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
    /// For `task:get`: by element, the last task to complete of those whose id was put in a variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) remembered: BTreeMap<Arc<str>, (TokenId, UserTask)>,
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

    /// The same for the root or a called instance that is running.
    pub fn variables_of(&self, instance: TokenId) -> &Variables {
        self.tokens.get(instance).map_or(&self.variables, |token| &token.locals)
    }

    /// The called instance that a task or a wait is in, or the root.
    pub fn instance_of(&self, id: TokenId) -> TokenId {
        self.tokens.instance_of(id)
    }

    /// Whether a task or a wait is in that instance, or in one that it has called.
    pub fn is_within(&self, id: TokenId, instance: TokenId) -> bool {
        instance == TokenId::ROOT
            || self.tokens.lineage(id).any(|(above, token)| above == instance && token.instance == above)
    }

    pub fn call(&self, instance: TokenId) -> Option<&Call> {
        as_call(self.tokens.get(instance)?)
    }

    /// The called instances that are running, at any depth.
    pub fn calls(&self) -> impl Iterator<Item = (TokenId, &Call)> {
        self.tokens.iter().filter_map(|(id, token)| Some((id, as_call(token)?)))
    }

    pub fn task(&self, id: TokenId) -> Option<&UserTask> {
        as_task(self.tokens.get(id)?)
    }

    /// Oldest first.
    pub fn tasks(&self) -> impl Iterator<Item = (TokenId, &UserTask)> {
        self.tokens.iter().filter_map(|(id, token)| Some((id, as_task(token)?)))
    }

    pub fn wait(&self, id: TokenId) -> Option<Wait<'_>> {
        as_wait(id, self.tokens.get(id)?)
    }

    /// Whether a wait was over as soon as it began: a job, or a timer set for the past.
    pub fn is_immediate(&self, id: TokenId) -> bool {
        match self.tokens.get(id).map(|token| &token.kind) {
            Some(TokenKind::Timer(alarm) | TokenKind::ArmedTimer(alarm)) => alarm.was_due,
            kind => matches!(kind, Some(TokenKind::Job(_))),
        }
    }

    /// Oldest first.
    pub fn waits(&self) -> impl Iterator<Item = Wait<'_>> {
        self.tokens.iter().filter_map(|(id, token)| as_wait(id, token))
    }
}

fn as_task(token: &Token) -> Option<&UserTask> {
    match &token.kind {
        TokenKind::Task(task) => Some(task),
        _ => None,
    }
}

fn as_call(token: &Token) -> Option<&Call> {
    if let TokenKind::Instance(call) = &token.kind { Some(call) } else { None }
}

fn as_wait(id: TokenId, token: &Token) -> Option<Wait<'_>> {
    let kind = match &token.kind {
        TokenKind::Timer(alarm) | TokenKind::ArmedTimer(alarm) => WaitKind::Timer { due: alarm.due },
        TokenKind::Bot => WaitKind::Bot,
        TokenKind::Subscription(subscription) => WaitKind::Subscription(subscription),
        TokenKind::Enabled => WaitKind::Enabled,
        TokenKind::Job(job) => {
            WaitKind::Job { due: job.due, errand: if let Stage::Errand(it) = &job.stage { Some(it) } else { None } }
        }
        _ => return None,
    };
    Some(Wait { id, instance: token.instance, activity_id: &token.element, kind })
}
