//! What one measurement does to its transaction.

use std::collections::BTreeMap;

use esteira_core::{Result, hour_of};
use esteira_store::{Record, Tx};
use serde::{Deserialize, Serialize};

use super::records::{Totals, Transaction, TransactionHour};
use crate::counting::Subject;
use crate::hours;
use crate::named::Named;
use crate::pace::Pace;
use crate::samples::{Ring, Shown};
use crate::signal::Signal;

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub name: String,
    pub duration_ms: u32,
    pub failed: bool,
    pub shown: Shown,
}

impl AsRef<Shown> for Measurement {
    fn as_ref(&self) -> &Shown {
        &self.shown
    }
}

impl Subject for Transaction {
    type Data = Measurement;

    fn new(first: &Signal<Measurement>) -> Self {
        Self {
            named: Named { id: first.subject, bot: first.bot.clone(), name: first.data.name.clone() },
            first_seen: first.at(),
            last_seen: first.at(),
            totals: Totals::default(),
            samples: Ring::default(),
            pace: Pace::default(),
        }
    }

    fn pace(&mut self) -> &mut Pace<60> {
        &mut self.pace
    }

    async fn count(&mut self, tx: &mut Tx<'_>, fresh: &[&Signal<Measurement>]) -> Result<()> {
        let (db, mut by_hour) = (tx.db(), BTreeMap::<_, Totals>::new());
        for signal in fresh {
            (self.first_seen, self.last_seen) = (self.first_seen.min(signal.at()), self.last_seen.max(signal.at()));
            let totals = by_hour.entry(hour_of(signal.at())).or_default();
            totals.durations.add(signal.data.duration_ms);
            totals.failures += u64::from(signal.data.failed);
        }
        for (hour, added) in by_hour {
            self.totals.merge(&added);
            if hour >= *hours::kept(db.now()).start() {
                let blank = TransactionHour { id: (self.id(), hour), totals: Totals::default() };
                let mut hour = db.get(&blank.id).await?.unwrap_or_else(|| db.draft(blank));
                hour.totals.merge(&added);
                tx.save(&hour);
            }
        }
        self.samples.keep(tx, fresh).await
    }
}
