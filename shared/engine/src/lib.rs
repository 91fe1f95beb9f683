//! The process engine. It is pure: no I/O, no clock and no randomness, so a step can be run again after a conflict.
//!
//! [`step`] applies a command to the [`State`] of a [`Model`]. The crate root holds what every kind of model shares.

mod bpmn;
mod call;
mod cmmn;
mod code;
mod command;
mod elements;
mod evaluate;
mod failure;
mod finding;
mod history;
mod job;
mod library;
mod model;
mod read;
mod run;
mod schedule;
mod state;
mod step;
mod task;
mod task_members;
mod tokens;
mod variables;
mod wait;

use esteira_xml as xml;
use serde::{Deserialize, Serialize};

pub use bpmn::elements::start_event::Starter;
pub use call::Call;
pub use cmmn::{OpenPlanItem, PlanState};
pub use command::{BotFailure, BotName, BotOutcome, BotRequest, Command, Context, Decided, Effect, EndedCall, Event};
pub use elements::connector::{CONNECTORS, Connector, Parameter};
pub use failure::Failure;
pub use finding::{Finding, Severity};
pub use history::{Activity, ActivityStatus, HistoryEvent, activities};
pub use job::{Retries, retries};
pub use library::{Library, ModelName, Need};
pub use model::{Model, ModelKind};
pub use read::{Definitions, read};
pub use schedule::Alarm;
pub use state::State;
pub use step::{Step, step};
pub use task::UserTask;
pub use variables::{Writer, Written};
pub use wait::{Channel, Detached, Errand, Subscription, Wait, WaitKind};

pub type Variables = serde_json::Map<String, serde_json::Value>;

/// Names a task or a wait. Never reused within an instance, so a late command finds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TokenId(pub u32);

impl TokenId {
    /// The instance at the top of a call tree, which is a scope but has no token.
    pub const ROOT: Self = Self(0);

    /// The id that users know this instance by, given that of its call tree.
    pub fn instance_id(self, root: impl std::fmt::Display) -> String {
        if self == Self::ROOT { root.to_string() } else { format!("{root}.{}", self.0) }
    }

    /// The same for this task or wait.
    pub fn wait_id(self, root: impl std::fmt::Display) -> String {
        format!("{root}-{}", self.0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Running,
    /// The service holds it still. No step gives this.
    Suspended,
    Completed,
    Cancelled,
}

/// Characters of an id, a name or a key. The service puts these in store keys and index rows.
const MAX_NAME: usize = 255;

fn is_too_long(name: &str) -> bool {
    name.chars().nth(MAX_NAME).is_some()
}

/// Keeps stored JSON short.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
