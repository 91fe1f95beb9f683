use std::time::Duration;

use esteira_core::{Result, TenantId, later};
use esteira_events::{Event, emit};
use esteira_store::work::Job;
use esteira_store::{Db, retry};
use jiff::Timestamp;
use quick_cache::sync::Cache;
use serde_json::Value;

use super::machine;
use super::records::{CheckPresence, FleetInstance, WRITE_EVERY};
use crate::downtime;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LONGEST_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

/// A sign of life, with whatever the instance said about itself.
#[derive(Default)]
pub struct Sighting<'a> {
    pub instance_id: &'a str,
    /// By the server's clock.
    pub at: Timestamp,
    pub name: Option<&'a str>,
    pub version: Option<&'a str>,
    pub host: Option<&'a str>,
    pub tasks: Option<&'a [String]>,
    /// Until its next poll or heartbeat.
    pub interval: Option<Duration>,
    pub machine: Option<&'a Value>,
}

/// Remembers which instances this process has just recorded, so that most polls do not even read their record.
pub struct Presence(Cache<(Option<TenantId>, String, String), Timestamp>);

impl Default for Presence {
    fn default() -> Self {
        Self(Cache::new(16_384))
    }
}

impl Presence {
    /// A failure is only logged: presence is never worth refusing a poll or a report.
    pub async fn note(&self, db: &Db, bot: &str, sighting: Sighting<'_>) {
        let name = (db.tenant_id(), bot.to_owned(), sighting.instance_id.to_owned());
        if self.0.get(&name).is_none_or(|recorded| is_stale(recorded, sighting.at)) {
            self.0.insert(name, sighting.at);
            if let Err(error) = Box::pin(record_sighting(db, bot, &sighting)).await {
                tracing::warn!(%error, "an agent's presence was not recorded");
            }
        }
    }
}

/// Recording a sighting twice, or after a newer one, changes nothing.
pub async fn record_sighting(db: &Db, bot: &str, sighting: &Sighting<'_>) -> Result<()> {
    let (id, at) = ((bot.to_owned(), sighting.instance_id.to_owned()), sighting.at);
    let unseen =
        || FleetInstance { bot: id.0.clone(), instance_id: id.1.clone(), first_seen: at, ..Default::default() };
    retry(|| async {
        let mut instance = db.get(&id).await?.unwrap_or_else(|| db.draft(unseen()));
        let snapshot = sighting.machine.filter(|_| is_stale(instance.machine_sampled, at));
        let was_stale = is_stale(instance.last_seen, at);
        let told_news = at >= instance.last_seen && describe(&mut instance, sighting);
        if !was_stale && !told_news && snapshot.is_none() {
            return Ok(());
        }
        let mut tx = db.tx();
        if let Some(snapshot) = snapshot {
            machine::sample(&mut tx, &mut instance, snapshot, at).await?;
        }
        instance.last_seen = instance.last_seen.max(at);
        if instance.check == Timestamp::UNIX_EPOCH || was_stale && instance.reported_offline {
            (instance.reported_offline, instance.check) = (false, instance.offline_at(at));
        }
        tx.save(&instance);
        tx.commit().await
    })
    .await
}

/// Tell once that an instance has gone offline, and forget it when it stays away.
pub async fn check_presence(job: Job<CheckPresence>, reachable_since: Timestamp) -> Result<()> {
    retry(|| async {
        let (mut tx, now) = (job.db.tx(), job.db.now());
        let instance = job.db.get::<FleetInstance>(&job.work.instance).await?.filter(|instance| instance.check <= now);
        let Some(mut instance) = instance else { return Ok(()) };
        if instance.reported_offline {
            tx.delete(&instance);
            return job.finish(tx).await;
        }
        let listening_since = downtime::listening_since(reachable_since, instance.check, now);
        instance.check = instance.offline_at(instance.last_seen.max(listening_since));
        if instance.check <= now {
            (instance.reported_offline, instance.check) = (true, later(now, FORGOTTEN_AFTER));
            let (bot, instance_id) = job.work.instance.clone();
            emit(&mut tx, Event::BotOffline { bot, instance_id, last_seen: instance.last_seen });
        }
        tx.save(&instance);
        job.finish(tx).await
    })
    .await
}

fn is_stale(recorded: Timestamp, now: Timestamp) -> bool {
    later(recorded, WRITE_EVERY) <= now
}

/// Take in what the instance says about itself. True when that filled a blank, which should not wait for the next write.
fn describe(instance: &mut FleetInstance, sighting: &Sighting<'_>) -> bool {
    let known = |it: &FleetInstance| {
        [&it.name, &it.version, &it.host].iter().filter(|text| text.is_some()).count() + it.tasks.len()
    };
    let before = (known(instance), instance.interval_seconds);
    for (field, told) in [
        (&mut instance.name, sighting.name),
        (&mut instance.version, sighting.version),
        (&mut instance.host, sighting.host),
    ] {
        *field = told.map(str::to_owned).or(field.take());
    }
    if let Some(tasks) = sighting.tasks {
        instance.tasks = tasks.to_vec();
    }
    let interval = sighting.interval.unwrap_or_default().min(LONGEST_INTERVAL).as_secs() as u32;
    instance.interval_seconds = instance.interval_seconds.max(interval);
    known(instance) > before.0 || instance.interval_seconds > before.1
}
