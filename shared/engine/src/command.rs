//! What goes into a step, and what a step asks of the world.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{TokenId, Variables};

/// Everything that a step may know about the outside.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub now: Timestamp,
    /// The tenant's, for dates with no offset and for calendar durations.
    pub zone: &'a TimeZone,
    pub instance_id: &'a str,
    pub business_key: Option<&'a str>,
    pub user_id: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Start {
        variables: Variables,
    },
    CompleteTask {
        task: TokenId,
        variables: Variables,
    },
    AssignTask {
        task: TokenId,
        assignee: Option<String>,
    },
    /// A timer fires now, and a cycle re-arms. A bot step is left as if done, and its run is cancelled.
    Trigger {
        wait: TokenId,
        variables: Variables,
    },
    BotSucceeded {
        wait: TokenId,
        result: Value,
    },
    /// Sets the result variable and throws the BPMN error `BOT_FAILED`.
    BotFailed {
        wait: TokenId,
        result: Value,
        message: String,
    },
    Cancel,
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
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BotRequest {
    pub bot: String,
    pub task: Option<String>,
    pub params: Variables,
    pub priority: i32,
}
