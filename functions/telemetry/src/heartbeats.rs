//! A heartbeat is a sighting of one of a bot's instances.

use std::time::Duration;

use esteira_bots::{Sighting, record_sighting};
use esteira_core::Result;
use esteira_store::Db;
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::counting::by_subject;
use crate::signal::{Arrival, Signal};
use crate::text::Label;

#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct HeartbeatPayload {
    #[garde(length(chars, min = 1, max = 255))]
    instance_id: String,
    /// Until the next one.
    #[garde(range(min = 1.0))]
    interval_ms: f64,
    timestamp: Timestamp,
    #[schema(value_type = Option<String>)]
    name: Option<Label>,
    /// `cpu_percent`, `mem_percent` and `disk_percent` make the instance's series.
    machine: Option<Map<String, Value>>,
}

#[derive(Serialize, Deserialize)]
pub struct Beat {
    interval_ms: u64,
    name: Option<String>,
    machine: Option<Value>,
}

impl HeartbeatPayload {
    pub fn into_signal(self, arrival: &Arrival<'_>) -> Signal<Beat> {
        let machine = self.machine.map(Value::Object);
        let beat = Beat { interval_ms: self.interval_ms as u64, name: self.name.map(|name| name.0), machine };
        arrival.signal(&["instance", &self.instance_id], self.instance_id.clone(), self.timestamp, beat)
    }
}

pub async fn record(db: &Db, beats: Vec<Signal<Beat>>) -> Result<()> {
    by_subject(beats, |beats| record_instance(db, beats)).await
}

async fn record_instance(db: &Db, beats: Vec<Signal<Beat>>) -> Result<()> {
    for Signal { bot, id, received, data, .. } in beats {
        let sighting = Sighting {
            instance_id: &id,
            at: received,
            name: data.name.as_deref(),
            interval: Some(Duration::from_millis(data.interval_ms)),
            machine: data.machine.as_ref(),
            ..Sighting::default()
        };
        record_sighting(db, &bot, &sighting).await?;
    }
    Ok(())
}
