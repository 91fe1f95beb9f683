//! Choosing which queued runs a poll tries to claim.
//!
//! Only the conditional commit decides who gets a run. All of this keeps simultaneous polls from reaching for the same one.

use std::collections::{HashMap, HashSet};

use esteira_core::rights::TenantAccess;
use esteira_core::{Result, TenantId, random};
use esteira_store::{Db, Order};
use parking_lot::Mutex;

use super::Agent;
use crate::runs::{QUEUE, Queued, RunId, TASK_QUEUE};

/// How many runs a poll that has lost a race picks from at random.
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
    pub most: usize,
    /// Runs that turned out to be taken.
    pub missed: Vec<RunId>,
    /// It lost a commit, so a poll on another server is after the head of the queue too.
    pub outraced: bool,
}

impl Claims {
    /// Empty only when every run that the poll may have is being claimed by another.
    pub async fn reserve(&self, db: &Db, agent: &Agent, wish: &Wish<'_>) -> Result<Reservation<'_>> {
        let bot = (agent.tenant_id(), agent.bot.key.clone());
        let spread = if wish.outraced { SPREAD } else { 0 };
        loop {
            let busy = self.0.lock().get(&bot).map_or(0, HashSet::len);
            let window = wish.most + busy + wish.missed.len() + spread;
            let mut candidates = head_of_queue(db, &bot.1, wish.tasks, window).await?;
            let saw_all = candidates.len() < window;
            if wish.outraced {
                candidates.sort_by_cached_key(|_| random::bits());
            }
            let mut all = self.0.lock();
            let reserved = all.entry(bot.clone()).or_default();
            let free = candidates.into_iter().filter(|id| !wish.missed.contains(id) && reserved.insert(*id));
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

/// The first `count` runs of these tasks. It takes one query, unless several tasks hide behind a backlog of others.
async fn head_of_queue(db: &Db, bot: &str, tasks: Option<&[String]>, count: usize) -> Result<Vec<RunId>> {
    let ids = |rows: Vec<Queued>| rows.into_iter().take(count).map(|row| row.id).collect();
    let Some(tasks) = tasks else { return db.rows(&[QUEUE.of(bot)], Order::Ascending, 0, count).await.map(ids) };
    if tasks.len() > 1 {
        let mut head = db.rows(&[QUEUE.of(bot)], Order::Ascending, 0, count + SPREAD).await?;
        let saw_all = head.len() < count + SPREAD;
        head.retain(|row| row.task.as_ref().is_some_and(|task| tasks.contains(task)));
        if saw_all || head.len() >= count {
            return Ok(ids(head));
        }
    }
    let queues: Vec<_> = tasks.iter().map(|task| TASK_QUEUE.of((bot, task))).collect();
    db.rows(&queues, Order::Ascending, 0, count).await.map(ids)
}
