use esteira_store::{Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::histogram::Histogram;
use crate::hours::{HOURS_KEPT, start_of};
use crate::named::Named;
use crate::pace::Pace;
use crate::samples::Ring;

/// By when they were last seen.
pub const TRANSACTIONS: Index<Named> = Index::counted("transactions");

esteira_core::id!(TransactionId);

/// Everything that one bot has measured under one name.
#[derive(Serialize, Deserialize)]
pub struct Transaction {
    pub named: Named,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    pub totals: Totals,
    pub samples: Ring,
    pub pace: Pace<60>,
}

#[derive(Serialize, Deserialize)]
pub struct TransactionHour {
    /// With hours since 1970.
    pub id: (TransactionId, u32),
    pub totals: Totals,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub durations: Histogram,
    pub failures: u64,
}

impl Totals {
    pub fn merge(&mut self, other: &Self) {
        self.durations.merge(&other.durations);
        self.failures += other.failures;
    }
}

impl Record for Transaction {
    const KIND: &'static str = "transaction";
    type Id = TransactionId;

    fn id(&self) -> TransactionId {
        self.named.id.into()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([TRANSACTIONS.of(())], (self.last_seen, self.named.id), &self.named);
    }
}

impl Record for TransactionHour {
    const KIND: &'static str = "transaction-hour";
    type Id = (TransactionId, u32);

    fn id(&self) -> Self::Id {
        self.id
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(start_of(self.id.1 + HOURS_KEPT))
    }
}
