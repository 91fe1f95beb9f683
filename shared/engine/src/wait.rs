//! What an instance waits for besides people.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Event, TokenId, Variables};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wait<'a> {
    /// A cycle gets a new id each time it re-arms, so a duplicate wake-up finds nothing.
    pub id: TokenId,
    /// The called instance that it is in, or [`TokenId::ROOT`].
    pub instance: TokenId,
    pub activity_id: &'a Arc<str>,
    pub kind: WaitKind<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WaitKind<'a> {
    Timer {
        due: Timestamp,
    },
    Bot,
    Subscription(&'a Subscription),
    /// An activity that runs when somebody chooses it.
    Enabled,
    /// The service is to trigger it, after doing its errand if it has one.
    Job {
        due: Timestamp,
        errand: Option<&'a Errand>,
    },
}

impl Wait<'_> {
    /// When the service has to act on it, if ever.
    pub fn due(&self) -> Option<Timestamp> {
        match self.kind {
            WaitKind::Timer { due } | WaitKind::Job { due, .. } => Some(due),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    #[serde(rename = "to")]
    pub channel: Channel,
    /// Absent for what only a trigger makes happen, such as a receive task that names no message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Arc<str>>,
    pub since: Timestamp,
}

impl Subscription {
    /// Whether a signal, sent from outside at that time, is for it.
    pub fn hears(&self, signal: &str, sent: Timestamp) -> bool {
        self.channel == Channel::Signal && self.name.as_deref() == Some(signal) && self.since <= sent
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Message,
    /// A message, for a receive task.
    Receive,
    Signal,
    /// A signal that only its own instance can throw.
    OwnSignal,
    /// Only a trigger of the wait: a case's user or generic event listener, or its plain task.
    Listener,
    Task,
}

/// What a step has the service do outside the instance, once the step has committed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Message(Event),
    Start(Box<Detached>),
}

/// An instance that a case starts and does not wait for. It may outlive the case, so it is no part of its call tree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Detached {
    pub key: Arc<str>,
    pub version: u32,
    pub business_key: Option<String>,
    pub variables: Variables,
    /// The variable that gets its id when the errand is triggered.
    pub id_variable: Option<String>,
}
