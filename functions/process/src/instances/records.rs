use std::collections::{BTreeMap, BTreeSet};

use esteira_core::{Error, Result, UserId, Uuid};
use esteira_engine::{State, Status, TokenId};
use esteira_store::{Db, Derived, Index, List, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{InstanceId, InstanceRef};
use crate::abandoned::Abandoned;
use crate::bot_steps::BotStep;
use crate::definitions::{Definition, ModelKind};
use crate::driver::{Cause, Unsaved};
use crate::jobs::FailedJob;
use crate::{events, jobs, tasks};

const INSTANCES: Index<InstanceRow> = Index::counted("instances");
/// Steps in a row that a model may cause by itself.
const MOST_UNATTENDED: u32 = 1_000_000;
/// What starting another instance counts as, and again for each doubling of its siblings, since those multiply.
const UNATTENDED_START: u32 = MOST_UNATTENDED / 16;

/// Which of the two lists an instance is in.
#[derive(Clone, Copy)]
pub enum Stage {
    Running,
    Ended,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub id: InstanceId,
    pub kind: ModelKind,
    pub definition_key: String,
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub business_key: Option<String>,
    /// The tenant's time zone when it started.
    pub zone: String,
    pub started: Timestamp,
    /// Absent when an event started it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_by: Option<UserId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Timestamp>,
    /// Others who have worked on one of its tasks.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub participants: BTreeSet<UserId>,
    pub history_length: u32,
    pub state: State,
    /// Of those open tasks that have any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub task_terms: BTreeMap<TokenId, tasks::TaskTerms>,
    /// By the wait of each active bot step.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bot_steps: BTreeMap<TokenId, BotStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs_to_cancel: Vec<Uuid>,
    /// The digest of what each active bot step asks for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<TokenId, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abandoned: Vec<Abandoned>,
    /// The time and name of the work that queues and cancels the runs that did not fit the last commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settling: Option<(Timestamp, Uuid)>,
    /// Waits that were over but could not be left. They stay until a retry gets past them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failed_jobs: BTreeMap<TokenId, FailedJob>,
    /// How often each wait has failed, which outlives its failed job while a new run goes on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attempts: BTreeMap<TokenId, u32>,
    /// Steps since the last that a caller, a timer or a run caused.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unattended: u32,
    /// The commits among those steps that sent a message or a signal.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thrown: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suspended: bool,
    #[serde(skip)]
    pub unsaved: Unsaved,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// Where a start or a message comes from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub business_key: Option<&'a str>,
    pub cause: Cause,
    /// The sender's count, when that is an instance.
    pub unattended: u32,
    /// How many starts the sender may have caused before this one.
    pub siblings: u32,
}

impl<'a> Origin<'a> {
    pub fn of_caller(user: UserId, business_key: Option<&'a str>) -> Self {
        Self { business_key, cause: Cause::Caller(user), unattended: 0, siblings: 0 }
    }
}

/// What a list shows of an instance, so that reading a page loads no variables.
#[derive(Serialize, Deserialize)]
pub struct InstanceRow(
    pub InstanceRef,
    pub ModelKind,
    /// The definition's key and version.
    pub (String, u32),
    /// The business key.
    pub Option<String>,
    pub Status,
    /// When it started and ended.
    pub (Timestamp, Option<Timestamp>),
);

impl InstanceRow {
    pub fn definition_key(&self) -> &str {
        &self.2.0
    }

    pub fn has_ended(&self) -> bool {
        self.5.1.is_some()
    }

    pub(super) fn derive(&self, readers: impl Iterator<Item = UserId>, rows: &mut Derived) {
        let Self(InstanceRef(root, token), kind, _, _, _, (started, ended)) = *self;
        let stage = if ended.is_some() { Stage::Ended } else { Stage::Running };
        let lists = [None].into_iter().chain(readers.map(Some)).map(|user| list_of(stage, kind, user));
        if token == TokenId::ROOT {
            return rows.list(lists, root, self);
        }
        // A root's id begins with the millisecond of its start.
        let like_an_id = Uuid::from_u128(u128::try_from(started.as_millisecond()).unwrap_or(0) << 80 | ((1 << 80) - 1));
        rows.list(lists, (like_an_id, self.0), self);
    }
}

impl Instance {
    /// One that has yet to take its first step.
    pub fn new(db: &Db, definition: &Definition, zone: &str, origin: &Origin) -> Self {
        Self {
            id: db.clock().new_id(),
            kind: definition.kind,
            version: definition.current(),
            definition_key: definition.key.clone(),
            business_key: origin.business_key.map(str::to_owned),
            zone: zone.to_owned(),
            started: db.now(),
            started_by: if let Cause::Caller(user) = origin.cause { Some(user) } else { None },
            ended: None,
            participants: BTreeSet::new(),
            history_length: 0,
            state: State::default(),
            task_terms: BTreeMap::new(),
            bot_steps: BTreeMap::new(),
            runs_to_cancel: Vec::new(),
            requests: BTreeMap::new(),
            abandoned: Vec::new(),
            thrown: 0,
            suspended: false,
            settling: None,
            failed_jobs: BTreeMap::new(),
            attempts: BTreeMap::new(),
            unattended: if origin.cause == Cause::Model {
                origin
                    .unattended
                    .saturating_add(UNATTENDED_START * (1 + origin.siblings.saturating_add(1).ilog2().min(14)))
            } else {
                0
            },
            unsaved: Unsaved::default(),
        }
    }

    pub fn status(&self) -> Status {
        if self.suspended && self.ended.is_none() { Status::Suspended } else { self.state.status() }
    }

    /// For what is done to a call tree as a whole.
    pub fn require_running_root(&self, named: TokenId) -> Result<()> {
        if named != TokenId::ROOT {
            let message = format!("Uma instância chamada acompanha quem a chamou. Use a instância {}.", self.id);
            return Err(Error::conflict("called_instance", message));
        }
        if self.ended.is_some() {
            return Err(Error::conflict("instance_ended", "A instância já terminou."));
        }
        Ok(())
    }

    pub fn row(&self) -> InstanceRow {
        let (definition, times) = ((self.definition_key.clone(), self.version), (self.started, self.ended));
        InstanceRow(self.id.into(), self.kind, definition, self.business_key.clone(), self.status(), times)
    }

    /// Of the root, or of a called instance that is running.
    pub fn business_key_of(&self, instance: TokenId) -> Option<&str> {
        self.state.call(instance).map_or(&self.business_key, |call| &call.business_key).as_deref()
    }

    /// What messages match an instance by: its business key, or else that of the nearest caller that has one.
    pub fn correlation_key(&self, instance: TokenId) -> Option<&str> {
        let mut lineage = std::iter::successors(Some(instance), |it| Some(self.state.call(*it)?.caller));
        lineage.find_map(|instance| self.business_key_of(instance))
    }

    pub fn definition_key_of(&self, instance: TokenId) -> &str {
        self.state.call(instance).map_or(&self.definition_key, |call| &call.key)
    }

    /// Those who list it without being managers.
    pub fn readers(&self) -> impl Iterator<Item = UserId> {
        self.started_by.into_iter().chain(self.participants.iter().copied())
    }

    pub fn involve(&mut self, user: UserId) {
        if Some(user) != self.started_by {
            self.participants.insert(user);
        }
    }

    pub fn is_looping(&self) -> bool {
        self.unattended >= MOST_UNATTENDED
    }

    pub fn forget_past_waits(&mut self) {
        let is_open = |wait: &TokenId| self.state.wait(*wait).is_some();
        self.bot_steps.retain(|wait, _| is_open(wait));
        self.failed_jobs.retain(|wait, _| is_open(wait));
        self.requests.retain(|wait, _| is_open(wait));
        self.attempts.retain(|wait, _| is_open(wait));
    }
}

/// The instances of one stage and kind: the whole tenant's, or those that one user took part in.
pub fn list_of(stage: Stage, kind: ModelKind, user: Option<UserId>) -> List<InstanceRow> {
    let stage = match stage {
        Stage::Running => "running",
        Stage::Ended => "ended",
    };
    match user {
        Some(user) => INSTANCES.of((stage, kind.name(), user)),
        None => INSTANCES.of((stage, kind.name())),
    }
}

impl Record for Instance {
    const KIND: &'static str = "instance";
    type Id = InstanceId;

    fn id(&self) -> InstanceId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        self.row().derive(self.readers(), rows);
        self.state.calls().for_each(|(called, _)| self.row_of(called).derive(self.readers(), rows));
        tasks::derive(self, rows);
        jobs::derive(self, rows);
        events::derive(self, rows);
    }
}
