use esteira_core::rights::Manager;
use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_store::{Db, Page, PageRequest, Storage, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::buckets::{Address, Buckets, Seen};
use super::export::{Export, to_csv};
use super::records::{ITEMS, Item, REVISIONS};
use crate::agents::{Agent, Family};
use crate::runs::{Run, RunId, log_problem, require_run};

const LARGEST_BATCH: usize = 500;

#[derive(Deserialize, Validate, ToSchema)]
pub struct Batch {
    #[garde(length(min = 1, max = LARGEST_BATCH), dive)]
    items: Vec<Item>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    /// New ids, and versions that replaced an older one.
    accepted: usize,
    duplicates: usize,
}

pub struct Items {
    storage: Storage,
}

impl Items {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    /// Store a batch whole, also after the run has ended: an item is work that was done.
    /// The SDK drops a refused batch and still reports success, so a refusal is noted on the run.
    pub async fn receive(
        &self,
        agent: &Agent,
        family: Family,
        id: RunId,
        batch: Result<Valid<Batch>>,
    ) -> Result<Receipt> {
        let db = self.storage.tenant(agent);
        let limit = if family == Family::Runs { 100_000 } else { 10_000 };
        let outcome = match batch {
            Ok(batch) => retry(|| add(&db, agent, id, &batch.items, limit)).await,
            Err(error) => Err(error),
        };
        if let Err(refusal) = &outcome
            && matches!(
                refusal.kind,
                ErrorKind::Malformed | ErrorKind::Invalid | ErrorKind::TooLarge | ErrorKind::TooMany
            )
        {
            retry(|| note_refusal(&db, agent, id, refusal)).await?;
        }
        outcome
    }

    pub async fn list(&self, manager: &Manager, id: RunId, request: &PageRequest) -> Result<Page<Item>> {
        let db = self.storage.tenant(manager);
        let run = require_run(&db, id).await?;
        let mut page = ITEMS.page(&db, id, run.items.total, request).await?;
        revise(&db, &run, &mut page.content).await?;
        Ok(page)
    }

    pub async fn export(&self, manager: &Manager, id: RunId, export: &Export) -> Result<Vec<u8>> {
        let db = self.storage.tenant(manager);
        to_csv(&db, &*require_run(&db, id).await?, export).await
    }
}

/// Up to `count` items from position `start`, each in the version that counts.
pub async fn slice(db: &Db, run: &Run, start: u32, count: u32) -> Result<Vec<Item>> {
    if start >= run.items.total {
        return Ok(Vec::new());
    }
    let mut items = ITEMS.slice(db, run.id, start, count.min(run.items.total - start)).await?;
    revise(db, run, &mut items).await?;
    Ok(items)
}

async fn add(db: &Db, agent: &Agent, id: RunId, items: &[Item], limit: usize) -> Result<Receipt> {
    let mut run = agent.run(db, id).await?;
    let revises = run.claim.as_ref().is_some_and(|claim| claim.revises_items);
    let addresses: Vec<_> = items.iter().map(|item| Address::of(&item.id)).collect();
    let mut buckets = Buckets::load(db, id, &addresses).await?;
    let (mut added, mut revised, counts) = (Vec::new(), Vec::new(), &mut run.items);
    for (item, &address) in items.iter().zip(&addresses) {
        let revision = match buckets.get(address) {
            None => {
                added.push(item);
                0
            }
            Some(seen) if revises && item.seq > seen.seq => {
                counts.by_status[usize::from(seen.status)] -= 1;
                revised.push(item);
                counts.revisions + revised.len() as u32
            }
            Some(_) => continue,
        };
        counts.by_status[item.status as usize] += 1;
        buckets.set(address, Seen { seq: item.seq, revision, status: item.status as u8 });
    }
    if !added.is_empty() && counts.total as usize + added.len() > limit {
        let message = format!("O lote passaria do limite de {limit} itens por execução.");
        return Err(Error::new(ErrorKind::TooMany, "too_many_items", message));
    }
    let accepted = added.len() + revised.len();
    if accepted > 0 {
        let mut tx = db.tx();
        ITEMS.append(&mut tx, id, &mut counts.total, &added);
        REVISIONS.append(&mut tx, id, &mut counts.revisions, &revised);
        buckets.save(&mut tx);
        run.heard_at(db.now());
        tx.save(&run);
        tx.commit().await?;
    }
    Ok(Receipt { accepted, duplicates: items.len() - accepted })
}

async fn note_refusal(db: &Db, agent: &Agent, id: RunId, refusal: &Error) -> Result<()> {
    let (mut run, mut tx) = (agent.run(db, id).await?, db.tx());
    let message = format!("Um lote de itens foi recusado e não foi gravado. {}", refusal.message);
    log_problem(&mut tx, &mut run, message);
    run.items.refused_batches += 1;
    tx.save(&run);
    tx.commit().await
}

/// Replace each item by the version of its id that counts.
async fn revise(db: &Db, run: &Run, items: &mut [Item]) -> Result<()> {
    if run.items.revisions == 0 {
        return Ok(());
    }
    let addresses: Vec<_> = items.iter().map(|item| Address::of(&item.id)).collect();
    let buckets = Buckets::load(db, run.id, &addresses).await?;
    let place = |&address| buckets.get(address)?.revision.checked_sub(1);
    let mut wanted: Vec<_> =
        addresses.iter().map(place).zip(items).filter_map(|(at, item)| Some((at?, item))).collect();
    wanted.sort_by_key(|(at, _)| *at);
    // Neighbours were mostly sent together, and share a read.
    for group in wanted.chunk_by_mut(|(a, _), (b, _)| *a as usize / LARGEST_BATCH == *b as usize / LARGEST_BATCH) {
        let (from, to) = (group[0].0, group[group.len() - 1].0);
        let versions = REVISIONS.slice(db, run.id, from, to - from + 1).await?;
        for (at, item) in group {
            let version =
                versions.get((*at - from) as usize).ok_or_else(|| Error::internal("a revision is missing"))?;
            item.clone_from(version);
        }
    }
    Ok(())
}
