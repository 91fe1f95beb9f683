//! A signal goes once to each instance that was listening when it was sent, and starts each process that it can.
//!
//! It is a record until then. Each commit that reaches some instances also moves its cursor past them, and a tenant's
//! signals go out in the order in which they were sent.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use esteira_core::rights::Manager;
use esteira_core::{Error, ErrorKind, KeyPart, Result, Uuid, Valid, valid};
use esteira_engine::{Command, Event, Starter, Variables, WaitKind};
use esteira_store::ports::Lane;
use esteira_store::work::{BUSY, Job, Work};
use esteira_store::{Db, Derived, Index, Order, Record, Stored, Tx, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Events;
use super::starters::{BY_SIGNAL, Launch};
use super::subscriptions::SIGNALS;
use crate::driver::Cause;
use crate::instances::{Instance, InstanceId, Origin, require_instance};
use crate::variables;

const UNFINISHED: Index<Uuid> = Index::uncounted("broadcasts");
/// One more instance, with all its runs, still fits a commit that has this many records.
const FULL: usize = 30;
/// Any longer, and one tenant's signals could keep every worker waiting.
const WAIT_FOR_TURN: Duration = Duration::from_millis(200);

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewSignal {
    #[garde(custom(valid::name))]
    name: String,
    #[garde(inner(custom(variables::sendable)))]
    #[schema(value_type = Option<Object>)]
    variables: Option<Variables>,
}

/// The signals of one commit.
#[derive(Serialize, Deserialize)]
pub struct Broadcast {
    id: Uuid,
    sent: Timestamp,
    /// The call tree that threw them, which has had them, and its count of unattended steps.
    thrower: Option<(InstanceId, u32)>,
    /// The instances that it has started, counted on from its thrower's earlier throws.
    started: u32,
    /// The first is on its way.
    signals: VecDeque<Event>,
    cursor: Cursor,
}

/// The last that the signal has reached.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cursor {
    Instance(Option<InstanceId>),
    Definition(Option<String>),
}

#[derive(Serialize, Deserialize)]
pub struct SendSignals {
    id: Uuid,
}

impl Record for Broadcast {
    const KIND: &'static str = "broadcast";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([UNFINISHED.of(())], (self.sent, self.id), &self.id);
        rows.work(self.sent, &SendSignals { id: self.id });
    }
}

impl Work for SendSignals {
    const KIND: &'static str = "send-signals";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.id
    }
}

pub fn broadcast(tx: &mut Tx<'_>, signals: Vec<Event>, thrower: Option<&Instance>) {
    let (id, sent) = (tx.db().clock().new_id(), tx.db().now());
    let started = thrower.map_or(0, |instance| instance.thrown);
    let thrower = thrower.map(|instance| (instance.id, instance.unattended));
    tx.insert(Broadcast { id, sent, thrower, started, signals: signals.into(), cursor: Cursor::Instance(None) });
}

/// The name and time of the signals that have yet to reach an instance, of the first few broadcasts.
pub async fn on_their_way(db: &Db, instance: InstanceId) -> Result<Vec<(Arc<str>, Timestamp)>> {
    let ids = db.rows(&[UNFINISHED.of(())], Order::Ascending, 0, 20).await?;
    let broadcasts = db.existing::<Broadcast>(&ids).await?;
    let pending = broadcasts.into_iter().filter(|it| !it.is_from(instance)).flat_map(|it| {
        let has_passed = !matches!(it.cursor, Cursor::Instance(last) if last.is_none_or(|last| last.0 < instance.0));
        it.signals.into_iter().skip(has_passed.into()).map(move |signal| (signal.name, it.sent))
    });
    Ok(pending.collect())
}

impl Broadcast {
    fn is_from(&self, instance: InstanceId) -> bool {
        self.thrower.is_some_and(|(thrower, _)| thrower == instance)
    }

    fn origin(&self) -> Origin<'static> {
        let cause = if self.thrower.is_some() { Cause::Model } else { Cause::World };
        Origin {
            business_key: None,
            cause,
            unattended: self.thrower.map_or(0, |(_, unattended)| unattended),
            siblings: self.started,
        }
    }
}

/// Each is tried when the one before it has failed.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Together,
    Alone,
    /// As a job of the receiver's, whose failure then shows there.
    Deferred,
    /// The receiver is at a limit and cannot take even that. It must not hold up the tenant's other signals.
    Skipped,
}

impl Events {
    pub async fn send_signal(&self, manager: &Manager, new: Valid<NewSignal>) -> Result<()> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let (mut tx, variables) = (db.tx(), new.variables.clone().unwrap_or_default());
            broadcast(&mut tx, vec![Event { name: new.name.as_str().into(), variables }], None);
            tx.commit().await
        })
        .await
    }

    pub(crate) async fn send_signals(&self, job: Job<SendSignals>) -> Result<()> {
        let (db, own) = (&job.db, job.work.id);
        let turn = db.tenant_id().map_or(0, |tenant| tenant.0.as_u128() as usize % self.turns.len());
        let busy = |_| Error::conflict(BUSY, "Outros sinais estão sendo enviados.");
        let _turn = tokio::time::timeout(WAIT_FOR_TURN, self.turns[turn].lock()).await.map_err(busy)?;
        while db.get::<Broadcast>(&own).await?.is_some() {
            let first = db.rows(&[UNFINISHED.of(())], Order::Ascending, 0, 1).await?.pop().unwrap_or(own);
            for manner in [Manner::Together, Manner::Alone, Manner::Deferred, Manner::Skipped] {
                match retry(|| self.reach_more(db, first, manner)).await {
                    Err(error)
                        if matches!(error.kind, ErrorKind::Invalid | ErrorKind::TooLarge | ErrorKind::Conflict) => {}
                    outcome => {
                        outcome?;
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// One commit's worth of a broadcast.
    async fn reach_more(&self, db: &Db, id: Uuid, manner: Manner) -> Result<()> {
        let Some(mut broadcast) = db.get::<Broadcast>(&id).await? else { return Ok(()) };
        let mut tx = db.tx();
        // An instance is saved once in a commit, so one that has any ends with its signal.
        while tx.records() == 0
            && let Some(signal) = broadcast.signals.front().cloned()
        {
            let is_done = self.reach(&mut tx, &mut broadcast, &signal, manner).await?;
            if !is_done {
                break;
            }
            broadcast.signals.pop_front();
            broadcast.cursor = Cursor::Instance(None);
        }
        if broadcast.signals.is_empty() {
            tx.delete(&broadcast)
        } else {
            tx.save(&broadcast)
        }
        tx.commit().await
    }

    /// True when nobody is left.
    async fn reach(&self, tx: &mut Tx<'_>, broadcast: &mut Broadcast, signal: &Event, manner: Manner) -> Result<bool> {
        let (db, most) = (tx.db(), if manner == Manner::Together { FULL / 2 } else { 1 });
        if let Cursor::Instance(last) = broadcast.cursor {
            let listeners = db.rows_after(SIGNALS.of(&*signal.name), last, most).await?;
            for id in &listeners {
                if tx.records() >= FULL {
                    return Ok(false);
                }
                if let Some(mut instance) = self.receive(db, broadcast, signal, *id, manner).await? {
                    self.driver.save(tx, &mut instance).await?;
                }
                broadcast.cursor = Cursor::Instance(Some(*id));
            }
            if listeners.len() == most {
                return Ok(false);
            }
            broadcast.cursor = Cursor::Definition(None);
        }
        let Cursor::Definition(last) = broadcast.cursor.clone() else { return Ok(true) };
        let keys = db.rows_after(BY_SIGNAL.of(&*signal.name), last, most).await?;
        for key in &keys {
            if tx.records() >= FULL {
                return Ok(false);
            }
            let (starter, variables) = (Starter::Signal(signal.name.to_string()), signal.variables.clone());
            let launch = Launch { origin: broadcast.origin(), variables, deferred: manner == Manner::Deferred };
            if manner == Manner::Skipped {
                tracing::error!(key, "a process could not be started by its signal");
            } else if let Some(mut instance) = self.driver.start_on(db, key, &starter, launch).await? {
                self.driver.save(tx, &mut instance).await?;
            }
            broadcast.started = broadcast.started.saturating_add(1);
            broadcast.cursor = Cursor::Definition(Some(key.clone()));
        }
        Ok(keys.len() < most)
    }

    async fn receive(
        &self,
        db: &Db,
        broadcast: &Broadcast,
        signal: &Event,
        id: InstanceId,
        manner: Manner,
    ) -> Result<Option<Stored<Instance>>> {
        if manner == Manner::Skipped {
            tracing::error!(instance = %id, "an instance could not take a signal");
        }
        if manner == Manner::Skipped || broadcast.is_from(id) {
            return Ok(None);
        }
        let (mut instance, sent) = (require_instance(db, id).await?, broadcast.sent);
        let hears = |kind| matches!(kind, WaitKind::Subscription(it) if it.hears(&signal.name, sent));
        if !instance.state.waits().any(|wait| hears(wait.kind)) {
            return Ok(None);
        }
        let cause = broadcast.origin().cause;
        let deferred =
            manner == Manner::Deferred || instance.suspended || cause == Cause::Model && instance.is_looping();
        self.driver.step(db, &mut instance, Command::Signal { signal: signal.clone(), sent, deferred }, cause).await?;
        Ok(Some(instance))
    }
}
