use esteira_core::Result;
use esteira_store::{Db, Message};
use futures_util::future::join4;
use serde::{Deserialize, Serialize};

use crate::counting::count_once;
use crate::heartbeats::{self, Beat};
use crate::issues::{Issue, Occurrence};
use crate::monitors::{CheckIn, Monitor};
use crate::signal::Signal;
use crate::transactions::{Measurement, Transaction};

/// What is kept of one envelope.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Signals {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Signal<Occurrence>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transactions: Vec<Signal<Measurement>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heartbeats: Vec<Signal<Beat>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub check_ins: Vec<Signal<CheckIn>>,
}

impl Message for Signals {
    const KIND: &'static str = "telemetry";
}

impl Signals {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
            && self.transactions.is_empty()
            && self.heartbeats.is_empty()
            && self.check_ins.is_empty()
    }
}

pub async fn digest(db: Db, batch: Vec<Signals>) -> Result<()> {
    let mut all = Signals::default();
    for one in batch {
        all.events.extend(one.events);
        all.transactions.extend(one.transactions);
        all.heartbeats.extend(one.heartbeats);
        all.check_ins.extend(one.check_ins);
    }
    let (events, transactions, heartbeats, check_ins) = join4(
        count_once::<Issue>(&db, all.events),
        count_once::<Transaction>(&db, all.transactions),
        heartbeats::record(&db, all.heartbeats),
        count_once::<Monitor>(&db, all.check_ins),
    )
    .await;
    events.and(transactions).and(heartbeats).and(check_ins)
}
