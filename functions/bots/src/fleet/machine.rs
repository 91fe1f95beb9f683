//! An instance's machine over time: one record for each hour, kept a week.

use std::time::Duration;

use esteira_core::{Result, hour_of, later};
use esteira_store::{Db, Record, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::FleetInstance;

pub const HOURS_KEPT: u32 = 7 * 24;
const LARGEST_SNAPSHOT: usize = 4_096;

#[derive(Serialize, Deserialize)]
pub struct MachineHour {
    /// The bot, the instance, and hours since 1970.
    id: (String, String, u32),
    /// The time, then CPU, memory and disk.
    samples: Vec<(Timestamp, [Option<f32>; 3])>,
    expires: Timestamp,
}

impl Record for MachineHour {
    const KIND: &'static str = "machine-hour";
    type Id = (String, String, u32);

    fn id(&self) -> Self::Id {
        self.id.clone()
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// A value is null where the agent could not measure it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachineSample {
    at: Timestamp,
    cpu_percent: Option<f32>,
    memory_percent: Option<f32>,
    disk_percent: Option<f32>,
}

pub async fn sample(tx: &mut Tx<'_>, instance: &mut FleetInstance, snapshot: &Value, at: Timestamp) -> Result<()> {
    let (db, id) = (tx.db(), hour_id(instance, hour_of(at)));
    let expires = later(at, Duration::from_secs(u64::from(HOURS_KEPT + 1) * 3_600));
    let mut hour = db.get(&id).await?.unwrap_or_else(|| db.draft(MachineHour { id, samples: Vec::new(), expires }));
    let percent = |name| snapshot.get(name)?.as_f64().map(|value| value as f32).filter(|value| value.is_finite());
    hour.samples.push((at, ["cpu_percent", "mem_percent", "disk_percent"].map(percent)));
    tx.save(&hour);
    instance.machine = (snapshot.to_string().len() <= LARGEST_SNAPSHOT).then(|| snapshot.clone());
    instance.machine_sampled = at;
    Ok(())
}

/// Oldest first, from the start of the hour that was `hours` ago.
pub async fn series(db: &Db, instance: &FleetInstance, hours: u32) -> Result<Vec<MachineSample>> {
    let now = hour_of(db.now());
    let ids: Vec<_> = (now.saturating_sub(hours)..=now).map(|hour| hour_id(instance, hour)).collect();
    let samples = db.existing::<MachineHour>(&ids).await?.into_iter().flat_map(|hour| hour.samples);
    let view = |(at, [cpu_percent, memory_percent, disk_percent]): (_, [_; 3])| MachineSample {
        at,
        cpu_percent,
        memory_percent,
        disk_percent,
    };
    Ok(samples.map(view).collect())
}

fn hour_id(instance: &FleetInstance, hour: u32) -> (String, String, u32) {
    (instance.bot.clone(), instance.instance_id.clone(), hour)
}
