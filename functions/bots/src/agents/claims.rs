//! Choosing which queued runs a poll tries to claim.
//!
//! Only the conditional commit decides who gets a run. All of this keeps simultaneous polls from reaching for the same one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use esteira_core::rights::TenantAccess;
use esteira_core::{Result, TenantId, random};
use esteira_store::{Db, Order};
use parking_lot::Mutex;

use super::Agent;
use crate::runs::{Queued, RunId, queue_of};

/// How many runs a poll that keeps losing races picks from: by priority, and then at random.
const SPREAD: usize = 32;

type BotName = (TenantId, String);

/// The runs that polls in this process are claiming right now.
#[derive(Default)]
pub struct Claims(Mutex<HashMap<BotName, HashSet<RunId>>>);

/// Keeps other polls of this process off these runs until it is dropped.
pub struct Reservation<'a> {
    claims: &'a Claims,
    bot: BotName,
    pub runs: Vec<RunId>,
}

/// What one poll is after.
pub struct Wish<'a> {
    pub tasks: Option<&'a [String]>,
    pub instance_id: Option<&'a str>,
    pub most: usize,
    /// Runs that turned out to be taken.
    pub missed: Vec<RunId>,
    /// Commits that it has lost. One may be chance; more mean that polls on other servers want the same runs.
    pub losses: u32,
}

impl Claims {
    /// Empty only when every run that the poll may have is being claimed by another.
    pub async fn reserve(&self, db: &Db, agent: &Agent, wish: &Wish<'_>) -> Result<Reservation<'_>> {
        let bot = (agent.tenant_id(), agent.bot.key.clone());
        let spread = if wish.losses > 1 { SPREAD } else { 0 };
        loop {
            let busy = self.0.lock().get(&bot).map_or(0, HashSet::len);
            let window = wish.most + busy + wish.missed.len() + spread;
            let mut candidates = head_of_queue(db, &bot.1, wish, window).await?;
            let saw_all = candidates.len() < window;
            if spread > 0 {
                candidates.sort_by_cached_key(|run| (Reverse(run.priority), random::bits()));
            }
            let mut all = self.0.lock();
            let reserved = all.entry(bot.clone()).or_default();
            let free =
                candidates.into_iter().map(|run| run.id).filter(|id| !wish.missed.contains(id) && reserved.insert(*id));
            let runs: Vec<_> = free.take(wish.most).collect();
            if saw_all || !runs.is_empty() {
                return Ok(Reservation { claims: self, bot, runs });
            }
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut all = self.claims.0.lock();
        if let Some(reserved) = all.get_mut(&self.bot) {
            self.runs.iter().for_each(|id| _ = reserved.remove(id));
            if reserved.is_empty() {
                all.remove(&self.bot);
            }
        }
    }
}

/// The first `count` runs that the poll may have. It takes one query, and one more for those aimed at its instance,
/// unless several tasks hide behind a backlog of others.
async fn head_of_queue(db: &Db, bot: &str, wish: &Wish<'_>, count: usize) -> Result<Vec<Queued>> {
    let queues = |task| [None].into_iter().chain(wish.instance_id.map(Some)).map(move |aim| queue_of(bot, aim, task));
    let head = |queues: Vec<_>, count| async move { db.rows(&queues, Order::Ascending, 0, count).await };
    let Some(tasks) = wish.tasks else { return head(queues(None).collect(), count).await };
    if tasks.len() > 1 {
        let mut rows = head(queues(None).collect(), count + SPREAD).await?;
        let saw_all = rows.len() < count + SPREAD;
        rows.retain(|row| row.task.as_ref().is_some_and(|task| tasks.contains(task)));
        if saw_all || rows.len() >= count {
            rows.truncate(count);
            return Ok(rows);
        }
    }
    head(tasks.iter().flat_map(|task| queues(Some(task))).collect(), count).await
}
