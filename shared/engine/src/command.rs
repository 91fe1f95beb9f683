//! What goes into a step, and what a step asks of the world.

use std::sync::Arc;

use esteira_dmn::MatchedRule;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Call, Library, Status, TokenId, Variables, is_default};

/// Everything that a step may know about the outside.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub now: Timestamp,
    /// The tenant's, for dates with no offset and for calendar durations.
    pub zone: &'a TimeZone,
    pub tenant_id: &'a str,
    /// Of the model at the top of the call tree.
    pub version: u32,
    pub instance_id: &'a str,
    pub business_key: Option<&'a str>,
    pub user_id: Option<&'a str>,
    /// How many entries the instance's history has before this step.
    pub position: u32,
    pub library: &'a Library,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Start {
        /// The start event that something has set off. Without one, the model chooses.
        at: Option<Arc<str>>,
        variables: Variables,
        /// It is left to a job, so that a failure stays in sight when nobody is there to be told.
        deferred: bool,
    },
    CompleteTask {
        task: TokenId,
        variables: Variables,
    },
    /// Sets variables as completing the task would, and leaves it open.
    SaveTask {
        task: TokenId,
        variables: Variables,
    },
    AssignTask {
        task: TokenId,
        assignee: Option<String>,
    },
    /// Makes one wait happen. A bot step or an errand is left as if done, and a run is cancelled.
    Trigger {
        wait: TokenId,
        variables: Variables,
    },
    /// Reaches whatever was listening for it at the time when it was sent.
    Signal {
        signal: Event,
        sent: Timestamp,
        /// Each listener gets it through a job.
        deferred: bool,
    },
    BotEnded {
        wait: TokenId,
        outcome: BotOutcome,
    },
    Cancel,
}

impl Command {
    pub fn start(variables: Variables) -> Self {
        Self::Start { at: None, variables, deferred: false }
    }

    pub fn trigger(wait: TokenId) -> Self {
        Self::Trigger { wait, variables: Variables::new() }
    }
}

/// A message or a signal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub name: Arc<str>,
    #[serde(default, skip_serializing_if = "Variables::is_empty")]
    pub variables: Variables,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BotOutcome {
    /// The value of the step's result variable.
    pub result: Value,
    /// The variables that the run gives back.
    pub output: Variables,
    pub failure: Option<BotFailure>,
    /// Set by whoever takes the step past its run by hand.
    pub overrides: Variables,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BotFailure {
    /// The exception's type, as the agent names it.
    pub kind: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    QueueRun {
        wait: TokenId,
        request: BotRequest,
    },
    /// Only for a run that an earlier step queued: one queued and dropped in the same step is never mentioned.
    CancelRun {
        wait: TokenId,
        activity_id: Arc<str>,
    },
    /// For every other call tree of the tenant. This one has had it.
    Broadcast(Event),
    /// A called instance has left the state.
    CallEnded(Box<EndedCall>),
    /// For the history.
    Decided(Box<Decided>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    #[serde(default, skip_serializing_if = "is_default")]
    pub instance: TokenId,
    pub activity_id: Arc<str>,
    pub key: String,
    pub version: u32,
    pub rules: Vec<MatchedRule>,
    /// Those that the step set.
    pub variables: Variables,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EndedCall {
    pub id: TokenId,
    pub call: Call,
    pub status: Status,
    pub variables: Variables,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BotRequest {
    /// A bot's key, or the name that `named_as` describes.
    pub bot: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub named_as: BotName,
    pub task: Option<String>,
    pub params: Variables,
    pub priority: i32,
}

/// How a step says which bot it wants.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotName {
    #[default]
    Key,
    /// An external worker's topic, which is a bot's key unless the tenant maps it.
    Topic,
    /// A Java class or bean, which the tenant has to map.
    Delegate,
}
