use async_trait::async_trait;
use esteira_core::{Result, Uuid};
use esteira_engine::{BotOutcome, BotRequest};
use esteira_store::{Db, Tx};

use crate::InstanceId;

/// What bot steps need from the bots group. Changes join the step's own commit.
#[async_trait]
pub trait BotRuns: Send + Sync {
    /// An unknown bot, or a request that it cannot take, is `Invalid` and leaves `tx` as it was.
    async fn queue(&self, tx: &mut Tx<'_>, instance: InstanceId, request: BotRequest) -> Result<Uuid>;

    /// A new run like one that has failed, unless its agent may have done the work after all.
    async fn queue_again(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<Uuid>;

    async fn cancel(&self, tx: &mut Tx<'_>, run: Uuid) -> Result<Fate>;

    /// One for each run, in order.
    async fn fates(&self, db: &Db, runs: &[Uuid]) -> Result<Vec<Fate>>;

    /// Those of `runs` that have ended.
    async fn ended(&self, db: &Db, runs: &[Uuid]) -> Result<Vec<Uuid>>;

    /// None while the run goes on.
    async fn ending(&self, db: &Db, run: Uuid) -> Result<Option<RunEnding>>;
}

/// Whether a run's work was done.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Done,
    Undone,
    /// An agent may yet do it.
    Open,
}

pub struct RunEnding {
    pub outcome: BotOutcome,
    /// Its agent has said that it failed, so that nothing was done that a new run would double.
    pub is_repeatable: bool,
}
