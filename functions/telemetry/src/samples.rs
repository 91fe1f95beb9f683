//! The latest few signals of an issue or a transaction, in a ring of records that newer ones overwrite.

use std::cmp::Reverse;

use esteira_core::{Error, Result, Uuid};
use esteira_store::{Db, Record, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::pace::Pace;
use crate::signal::Signal;

const KEPT: u32 = 20;
/// How fast a full ring turns, so that a storm pays for few samples.
const REPLACED_A_COMMIT: usize = 3;
const REPLACED_A_SECOND: usize = 10;
/// A whole ring then fits one Lambda answer.
const LARGEST: usize = 128 << 10;

/// A sample as the API shows it. It is written once, at ingestion, so a consumer never parses an agent's own data.
pub type Shown = Box<RawValue>;

#[derive(Serialize, Deserialize)]
pub struct Sample {
    /// The subject and the slot.
    id: (Uuid, u32),
    at: Timestamp,
    shown: Shown,
}

impl Record for Sample {
    const KIND: &'static str = "telemetry-sample";
    type Id = (Uuid, u32);

    fn id(&self) -> Self::Id {
        self.id
    }
}

/// Kept in the subject, whose version is what keeps two writers apart.
#[derive(Default, Serialize, Deserialize)]
pub struct Ring {
    filled: u32,
    next: u32,
    replaced: Pace<1>,
}

impl Ring {
    /// Keep the last of `signals`.
    pub async fn keep<T: AsRef<Shown>>(&mut self, tx: &mut Tx<'_>, signals: &[&Signal<T>]) -> Result<()> {
        let (now, free) = (tx.db().now(), KEPT.saturating_sub(self.filled) as usize);
        let replaceable = REPLACED_A_SECOND.saturating_sub(self.replaced.so_far(now)).min(REPLACED_A_COMMIT);
        let kept = &signals[signals.len().saturating_sub(free.max(replaceable))..];
        self.replaced.add(now, kept.len().saturating_sub(free));
        let mut samples = Vec::new();
        for signal in kept {
            let shown = signal.data.as_ref().clone();
            samples.push(Sample { id: (signal.subject, self.next), at: signal.at(), shown });
            (self.filled, self.next) = (KEPT.min(self.filled + 1), (self.next + 1) % KEPT);
        }
        let ids: Vec<_> = samples.iter().map(Record::id).collect();
        for (sample, slot) in samples.into_iter().zip(tx.db().get_many::<Sample>(&ids).await?) {
            match slot {
                Some(mut slot) => {
                    *slot = sample;
                    tx.save(&slot);
                }
                None => drop(tx.insert(sample)),
            }
        }
        Ok(())
    }

    pub async fn newest_first(&self, db: &Db, subject: Uuid) -> Result<Vec<Shown>> {
        let ids: Vec<_> = (1..=self.filled).map(|age| (subject, (self.next + KEPT - age) % KEPT)).collect();
        let mut samples = db.existing::<Sample>(&ids).await?;
        samples.sort_by_key(|sample| Reverse(sample.at));
        Ok(samples.into_iter().map(|sample| sample.shown).collect())
    }
}

/// Write `view` out, making each of the `cuts` in turn for as long as it is too large.
pub fn show<View: Serialize>(mut view: View, cuts: &[fn(&mut View)]) -> Result<Shown> {
    let mut cuts = cuts.iter();
    loop {
        let shown = to_raw_value(&view).map_err(Error::internal)?;
        match cuts.next() {
            Some(cut) if shown.get().len() > LARGEST => cut(&mut view),
            _ => return Ok(shown),
        }
    }
}
