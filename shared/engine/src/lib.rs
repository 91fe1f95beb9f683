//! The process engine. It is pure: no I/O, no clock and no randomness, so a step can be run again after a conflict.
//!
//! [`step`] applies a command to the [`State`] of a [`Model`]. The crate root holds what every kind of model shares.

pub mod bpmn;
mod command;
mod evaluate;
mod failure;
mod finding;
mod history;
mod model;
mod run;
mod schedule;
mod state;
mod step;
mod task;
mod tokens;
mod wait;

use esteira_xml as xml;
use serde::{Deserialize, Serialize};

pub use command::{BotRequest, Command, Context, Effect};
pub use failure::Failure;
pub use finding::{Finding, Severity};
pub use history::{Activity, ActivityStatus, HistoryEvent, activities};
pub use model::Model;
pub use state::State;
pub use step::{Step, step};
pub use task::UserTask;
pub use wait::{Wait, WaitKind};

pub type Variables = serde_json::Map<String, serde_json::Value>;

/// Names a task or a wait. Never reused within an instance, so a late command finds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TokenId(pub u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Running,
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
