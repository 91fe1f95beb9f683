//! The messages, signals and timers that start a definition's current version.

use std::sync::Arc;

use esteira_core::{Error, KeyPart, Result};
use esteira_engine::{Command, Finding, Model, Severity, Starter, Variables};
use esteira_store::ports::Lane;
use esteira_store::work::{Job, Work};
use esteira_store::{Db, Derived, Index, Order, Stored, retry};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::Events;
use crate::definitions::{Definition, require_definition};
use crate::driver::{Cause, Driver};
use crate::instances::{Instance, Origin};

/// Each is of a name, and lists the keys of the definitions that it starts.
pub const BY_MESSAGE: Index<String> = Index::uncounted("message-starts");
pub const BY_SIGNAL: Index<String> = Index::uncounted("signal-starts");
/// Their timers may all fire in one commit.
const MOST_STARTERS: usize = 20;
const MOST_SPENT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Starters {
    /// The tenant's, when they were set.
    zone: String,
    /// Each with its start event.
    all: Vec<(Arc<str>, Starter)>,
    /// The last timers of other versions to have fired all that they had to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spent: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct StartByTimer {
    key: String,
}

impl Work for StartByTimer {
    const KIND: &'static str = "start-by-timer";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        &self.key
    }
}

impl Starters {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.spent.is_empty()
    }

    /// A message for a suspended process is refused, its signals pass it by, and its timers wait.
    pub fn derive(&self, key: &String, is_suspended: bool, rows: &mut Derived) {
        for (_, starter) in &self.all {
            match starter {
                Starter::Message(name) => rows.list([BY_MESSAGE.of(name)], key, key),
                _ if is_suspended => {}
                Starter::Signal(name) => rows.list([BY_SIGNAL.of(name)], key, key),
                Starter::Timer(_, alarm) => {
                    alarm.iter().for_each(|alarm| rows.work(alarm.due, &StartByTimer { key: key.clone() }));
                }
            }
        }
    }
}

/// What keeps these models, of one file, from all being the versions that start.
pub async fn check_starters(db: &Db, models: &[&Model]) -> Result<Vec<Finding>> {
    let (mut findings, mut starts) = (Vec::new(), std::collections::HashMap::new());
    let mut refuse = |element: &str, code, cause: String| {
        let (element_id, message) = (Some(element.to_owned()), format!("Elemento '{element}': {cause}."));
        findings.push(Finding { severity: Severity::Error, code, element_id, message });
    };
    for model in models {
        let all = model.starters(Timestamp::UNIX_EPOCH, &TimeZone::UTC);
        if all.len() > MOST_STARTERS {
            refuse(model.key(), "too_many_start_events", format!("há mais de {MOST_STARTERS} eventos de início"));
            continue;
        }
        for (event, starter) in all {
            let Starter::Message(name) = starter else { continue };
            let deployed = db.rows(&[BY_MESSAGE.of(&name)], Order::Ascending, 0, 2).await?;
            let elsewhere = deployed.into_iter().find(|key| models.iter().all(|model| model.key() != key));
            if let Some(other) = starts.insert(name.clone(), model.key().to_owned()).or(elsewhere) {
                refuse(&event, "message_start_taken", format!("a mensagem '{name}' já inicia o processo '{other}'"));
            }
        }
    }
    Ok(findings)
}

/// `model` becomes the version that starts. A timer that the definition has had goes on as it was, and so does not
/// fire again.
pub fn set_starters(db: &Db, definition: &mut Definition, model: &Model, zone: &str) -> Result<()> {
    let mut all = model.starters(db.now(), &TimeZone::get(zone).map_err(Error::internal)?);
    let Starters { all: before, mut spent, .. } = std::mem::take(&mut definition.starters);
    let mut armed = Vec::new();
    for (_, starter) in before {
        match starter {
            Starter::Timer(text, None) if !spent.contains(&text) => spent.push(text),
            Starter::Timer(text, Some(alarm)) => armed.push((text, alarm)),
            _ => {}
        }
    }
    for (_, starter) in &mut all {
        let Starter::Timer(text, alarm) = starter else { continue };
        if let Some(at) = armed.iter().position(|(old, _)| old == text) {
            *alarm = Some(armed.remove(at).1);
        } else if spent.contains(text) {
            *alarm = None;
        }
    }
    spent.drain(..spent.len().saturating_sub(MOST_SPENT));
    definition.starters = Starters { zone: zone.to_owned(), all, spent };
    Ok(())
}

/// How an event starts an instance.
pub struct Launch<'a> {
    pub origin: Origin<'a>,
    pub variables: Variables,
    pub deferred: bool,
}

impl Driver {
    /// A new instance, which the caller saves. `None` if the definition no longer starts that way.
    pub(super) async fn start_on(
        &self,
        db: &Db,
        key: &String,
        starter: &Starter,
        launch: Launch<'_>,
    ) -> Result<Option<Stored<Instance>>> {
        let definition = require_definition(db, key).await?;
        let Some((event, _)) = definition.starters.all.iter().find(|(_, it)| it == starter) else { return Ok(None) };
        self.launch(db, &definition, event, launch).await.map(Some)
    }

    async fn launch(
        &self,
        db: &Db,
        definition: &Definition,
        at: &Arc<str>,
        launch: Launch<'_>,
    ) -> Result<Stored<Instance>> {
        definition.require_active()?;
        let Launch { origin, variables, deferred } = launch;
        let mut instance = db.draft(Instance::new(db, definition, &definition.starters.zone, &origin));
        let deferred = deferred || instance.is_looping();
        self.step(db, &mut instance, Command::Start { at: Some(at.clone()), variables, deferred }, origin.cause)
            .await?;
        Ok(instance)
    }
}

impl Events {
    /// Slots that pass while nothing runs start one instance in all.
    pub(crate) async fn start_by_timer(&self, job: Job<StartByTimer>) -> Result<()> {
        let db = &job.db;
        retry(|| async {
            let (mut definition, mut tx) = (require_definition(db, &job.work.key).await?, db.tx());
            let (now, mut events) = (db.now(), Vec::new());
            let zone = TimeZone::get(&definition.starters.zone).map_err(Error::internal)?;
            for (event, starter) in &mut definition.starters.all {
                if let Starter::Timer(_, alarm) = starter
                    && let Some(due) = alarm.take_if(|alarm| alarm.due <= now)
                {
                    *alarm = due.next(now, &zone);
                    events.push(event.clone());
                }
            }
            if events.is_empty() {
                return Ok(());
            }
            for event in events {
                let origin = Origin { business_key: None, cause: Cause::World, unattended: 0, siblings: 0 };
                let launch = Launch { origin, variables: Variables::new(), deferred: true };
                let mut instance = self.driver.launch(db, &definition, &event, launch).await?;
                self.driver.save(&mut tx, &mut instance).await?;
            }
            tx.save(&definition);
            job.finish(tx).await
        })
        .await
    }
}
