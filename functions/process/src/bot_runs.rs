use async_trait::async_trait;
use esteira_core::{Result, Uuid};
use esteira_engine::BotRequest;
use esteira_store::{Db, Tx};
use serde_json::Value;

use crate::InstanceId;

/// What bot steps need from the bots group. Changes join the step's own commit.
#[async_trait]
pub trait BotRuns: Send + Sync {
    /// An unknown bot, or a request that it cannot take, is `Invalid` and leaves `tx` as it was.
    async fn queue(&self, tx: &mut Tx<'_>, instance: InstanceId, request: BotRequest) -> Result<Uuid>;

    /// A new run like one that has failed, unless its agent may have done the work after all.
    async fn queue_again(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<Uuid>;

    /// True when it is too late, and the run has succeeded.
    async fn cancel(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<bool>;

    /// Those of `runs` that have ended.
    async fn ended(&self, db: &Db, runs: &[Uuid]) -> Result<Vec<Uuid>>;

    /// None while the run goes on.
    async fn ending(&self, db: &Db, run: Uuid) -> Result<Option<RunEnding>>;
}

pub struct RunEnding {
    /// The value of the step's result variable.
    pub result: Value,
    /// Why it did not succeed.
    pub failure: Option<String>,
}
