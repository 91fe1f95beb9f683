//! The memory of ids that were counted.
//!
//! An id normally has a row of its own. A storm's ids share pages instead, one for each instant of the agent's clock:
//! a retry repeats its timestamp, so it looks in one page however long the storm has lasted. What does not fit a page
//! goes back to rows of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use esteira_core::{Result, Uuid, later};
use esteira_store::{Db, Record, Stored, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::signal::Signal;

const REMEMBERED_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// The rest of a commit is the subject's: up to 30 records, and a further write for each sample that goes to a blob.
const RECORDS_A_COMMIT: usize = 45;
const INSTANT_MILLISECONDS: i64 = 20;
/// Room for 25,000 a second, in a page that is still cheap to rewrite.
const IDS_A_PAGE: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct SeenId {
    /// The kind of subject, the bot and the id.
    id: (String, String, String),
    expires: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub struct SeenPage {
    /// The subject and the instant.
    id: (Uuid, Timestamp),
    /// Sorted.
    digests: Vec<u64>,
    expires: Timestamp,
}

impl Record for SeenId {
    const KIND: &'static str = "seen-id";
    type Id = (String, String, String);

    fn id(&self) -> Self::Id {
        self.id.clone()
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Record for SeenPage {
    const KIND: &'static str = "seen-page";
    type Id = (Uuid, Timestamp);

    fn id(&self) -> Self::Id {
        self.id
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// Remember in `tx` the ids of as many of the first `signals`, which are distinct and of one subject, as it has room
/// for. Returns how many were looked at, at least one, and those among them that are new.
pub async fn claim<'a, T>(
    tx: &mut Tx<'_>,
    kind: &str,
    signals: &'a [Signal<T>],
    storm: bool,
) -> Result<(usize, Vec<&'a Signal<T>>)> {
    let (db, expires) = (tx.db(), later(tx.db().now(), REMEMBERED_FOR));
    let mut pages = open_pages(db, signals, storm, expires).await?;
    let (taken, candidates) = place(&mut pages, signals);
    let ids: Vec<_> = candidates.iter().map(|(it, _)| (kind.to_owned(), it.bot.clone(), it.id.clone())).collect();
    let rows = db.get_many::<SeenId>(&ids).await?;
    let (mut fresh, mut changed) = (Vec::with_capacity(ids.len()), BTreeSet::new());
    for (((signal, home), id), _) in candidates.into_iter().zip(ids).zip(rows).filter(|(_, row)| row.is_none()) {
        fresh.push(signal);
        match home {
            Home::Page => drop(changed.insert(page_of(signal))),
            Home::Row => drop(tx.insert(SeenId { id, expires })),
        }
    }
    for mut page in changed.iter().filter_map(|id| pages.remove(id).flatten()) {
        page.expires = expires;
        tx.save(&page);
    }
    Ok((taken, fresh))
}

/// None for an instant that has no page and is not to get one.
type Pages = BTreeMap<(Uuid, Timestamp), Option<Stored<SeenPage>>>;

enum Home {
    Page,
    Row,
}

async fn open_pages<T>(db: &Db, signals: &[Signal<T>], storm: bool, expires: Timestamp) -> Result<Pages> {
    let mut ids = Vec::new();
    for id in signals.iter().map(page_of) {
        if ids.len() < RECORDS_A_COMMIT && !ids.contains(&id) {
            ids.push(id);
        }
    }
    let stored = db.get_many::<SeenPage>(&ids).await?;
    let blank = |id| storm.then(|| db.draft(SeenPage { id, digests: Vec::new(), expires }));
    Ok(ids.into_iter().zip(stored).map(|(id, page)| (id, page.or_else(|| blank(id)))).collect())
}

/// Find a home for each id that no page holds, until the commit is full.
fn place<'a, T>(pages: &mut Pages, signals: &'a [Signal<T>]) -> (usize, Vec<(&'a Signal<T>, Home)>) {
    let (mut placed, mut touched, mut rows) = (Vec::new(), BTreeSet::new(), 0);
    for (taken, signal) in signals.iter().enumerate() {
        let (id, digest) = (page_of(signal), digest_of(&signal.id));
        let Some(page) = pages.get_mut(&id).filter(|_| touched.len() + rows < RECORDS_A_COMMIT) else {
            return (taken, placed);
        };
        match page.as_mut().map(|page| (page.digests.binary_search(&digest), page)) {
            Some((Ok(_), _)) => {}
            Some((Err(at), page)) if page.digests.len() < IDS_A_PAGE => {
                page.digests.insert(at, digest);
                touched.insert(id);
                placed.push((signal, Home::Page));
            }
            _ => {
                rows += 1;
                placed.push((signal, Home::Row));
            }
        }
    }
    (signals.len(), placed)
}

fn page_of<T>(signal: &Signal<T>) -> (Uuid, Timestamp) {
    let instant = signal.stamped.as_millisecond().max(0) / INSTANT_MILLISECONDS * INSTANT_MILLISECONDS;
    (signal.subject, Timestamp::from_millisecond(instant).unwrap_or(Timestamp::MAX))
}

/// Part of the stored format.
fn digest_of(id: &str) -> u64 {
    let digest = Sha256::digest(id);
    u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}
