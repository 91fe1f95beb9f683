use std::time::Duration;

use esteira_core::{KeyPart, later};
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Of a bot.
pub const INSTANCES: Index<(String, String)> = Index::counted("bot-instances");
/// How stale `last_seen` may be.
pub const WRITE_EVERY: Duration = Duration::from_secs(30);
const SHORTEST_TOLERANCE: Duration = Duration::from_secs(60);

#[derive(Default, Serialize, Deserialize)]
pub struct FleetInstance {
    pub bot: String,
    pub instance_id: String,
    pub name: Option<String>,
    pub version: Option<String>,
    pub host: Option<String>,
    pub tasks: Vec<String>,
    /// The longest time between two of its polls or heartbeats, as it declares.
    pub interval_seconds: u32,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// Its going offline has been told, as a domain event.
    pub reported_offline: bool,
    /// When it is next looked at. It lags behind `last_seen`, so that a sighting need not move a work row.
    pub check: Timestamp,
    /// The latest snapshot, as it was sent.
    pub machine: Option<Value>,
    pub machine_sampled: Timestamp,
}

impl FleetInstance {
    /// It is offline after three intervals without a sighting.
    pub fn offline_at(&self, counting_from: Timestamp) -> Timestamp {
        later(
            counting_from,
            WRITE_EVERY + Duration::from_secs(3 * u64::from(self.interval_seconds)).max(SHORTEST_TOLERANCE),
        )
    }

    pub fn is_online(&self, now: Timestamp) -> bool {
        now < self.offline_at(self.last_seen)
    }
}

impl Record for FleetInstance {
    const KIND: &'static str = "bot-instance";
    type Id = (String, String);

    fn id(&self) -> Self::Id {
        (self.bot.clone(), self.instance_id.clone())
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([INSTANCES.of(&self.bot)], (self.first_seen, &self.instance_id), &self.id());
        rows.work(self.check, &CheckPresence { instance: self.id() });
    }
}

#[derive(Serialize, Deserialize)]
pub struct CheckPresence {
    pub instance: (String, String),
}

impl Work for CheckPresence {
    const KIND: &'static str = "check-presence";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        &self.instance
    }
}
