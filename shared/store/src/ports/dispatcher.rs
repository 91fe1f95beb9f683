use async_trait::async_trait;
use esteira_core::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Key;

/// How soon a kind of work needs its worker, which decides what carries its wake-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// Advances a process instance, on time.
    Engine,
    /// Deadlines and clean-ups, which can wait for the next sweep.
    Sweep,
}

/// A note that a work row exists. It carries no work: losing, doubling or delaying one is harmless.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wake {
    pub key: Key,
    pub lane: Lane,
    /// When the row can next be taken.
    pub due: Timestamp,
}

#[async_trait]
pub trait Dispatcher: Send + Sync {
    /// Arrange for `Workers::run` to be called on each row when it is due. The sweep covers for any failure.
    async fn wake(&self, rows: Vec<Wake>) -> Result<()>;
}
