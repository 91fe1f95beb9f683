//! Counts each signal once in its subject, however often it is delivered and however many consumers race.
//!
//! A signal's id is remembered in the commit that counts it, so a crash leaves it either counted and known or neither.

mod seen;

use std::collections::{BTreeMap, HashSet};

use esteira_core::{Result, Uuid, hour_of};
use esteira_store::{Db, Record, Tx, retry};
use futures_util::{StreamExt, stream};
pub use seen::{SeenId, SeenPage};

use crate::pace::Pace;
use crate::signal::Signal;

const SUBJECTS_AT_ONCE: usize = 32;
const HOURS_A_COMMIT: usize = 8;
/// More signals than this for one subject in a minute are a storm.
const CALM: usize = 200;

/// A record that signals are counted in.
pub trait Subject: Record<Id: From<Uuid>> {
    type Data: Send + Sync;
    /// For a subject that may write a record for every signal.
    const SIGNALS_A_COMMIT: usize = usize::MAX;

    /// With nothing counted yet.
    fn new(first: &Signal<Self::Data>) -> Self;

    fn pace(&mut self) -> &mut Pace<60>;

    /// Take in signals that were never counted, oldest first: at least one, and from `HOURS_A_COMMIT` hours at most.
    /// It may add 30 records to `tx`, 20 of them large.
    fn count(&mut self, tx: &mut Tx<'_>, fresh: &[&Signal<Self::Data>]) -> impl Future<Output = Result<()>> + Send;
}

pub async fn count_once<S: Subject>(db: &Db, signals: Vec<Signal<S::Data>>) -> Result<()> {
    by_subject(signals, |signals| count_in_one::<S>(db, signals)).await
}

/// Hand each subject its signals, oldest first. One that fails does not stop the others.
pub async fn by_subject<T, Done: Future<Output = Result<()>>>(
    signals: Vec<Signal<T>>,
    handle: impl Fn(Vec<Signal<T>>) -> Done,
) -> Result<()> {
    let mut subjects = BTreeMap::<_, Vec<_>>::new();
    for signal in signals {
        subjects.entry(signal.subject).or_default().push(signal);
    }
    subjects.values_mut().for_each(|signals| signals.sort_by_key(Signal::at));
    let outcomes = stream::iter(subjects.into_values()).map(handle).buffer_unordered(SUBJECTS_AT_ONCE);
    outcomes.collect::<Vec<_>>().await.into_iter().collect()
}

async fn count_in_one<S: Subject>(db: &Db, mut signals: Vec<Signal<S::Data>>) -> Result<()> {
    let mut ids = HashSet::with_capacity(signals.len());
    signals.retain(|signal| ids.insert(signal.id.clone()));
    let mut left = &signals[..];
    while !left.is_empty() {
        left = &left[retry(|| commit_some::<S>(db, left)).await?..];
    }
    Ok(())
}

/// Deal with as many of the first `signals` as one commit can, and say how many.
async fn commit_some<S: Subject>(db: &Db, signals: &[Signal<S::Data>]) -> Result<usize> {
    let Some(first) = signals.first() else { return Ok(0) };
    // Read before the ids, so that its version vouches for them: whoever adds one changes the subject too.
    let mut stored = db.get::<S>(&first.subject.into()).await?;
    let storm = stored.as_mut().map_or(0, |subject| subject.pace().so_far(db.now())) + signals.len() > CALM;
    let offered = &signals[..within_hours(signals).min(S::SIGNALS_A_COMMIT)];
    let mut tx = db.tx();
    let (taken, fresh) = seen::claim(&mut tx, S::KIND, offered, storm).await?;
    if let Some(first) = fresh.first() {
        let mut subject = stored.unwrap_or_else(|| db.draft(S::new(first)));
        subject.pace().add(db.now(), fresh.len());
        subject.count(&mut tx, &fresh).await?;
        tx.save(&subject);
        tx.commit().await?;
    }
    Ok(taken)
}

fn within_hours<T>(signals: &[Signal<T>]) -> usize {
    signals.chunk_by(|one, next| hour_of(one.at()) == hour_of(next.at())).take(HOURS_A_COMMIT).map(<[_]>::len).sum()
}
