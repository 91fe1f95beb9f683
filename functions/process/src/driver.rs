//! Joins the pure engine to the store: runs steps on an instance and gathers all that they change into one commit.

use std::sync::Arc;

use esteira_core::{Error, Result, UserId};
use esteira_engine::{
    Command, Context, Decided, Effect, EndedCall, Event, Failure, Library, Model, Need, Retries, State, Status, Step,
    TokenId, WaitKind,
};
use esteira_store::{Db, Stored, Tx};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::definitions::Models;
use crate::history::{self, Entry};
use crate::instances::{EndedCalls, Instance};
use crate::provenance::Input;
use crate::suspension::SUSPENDED;
use crate::{BotRuns, Decisions, Fate, events, tasks};

pub const RESULT_PENDING: &str = "run_result_pending";

pub struct Driver {
    pub models: Models,
    pub decisions: Arc<Decisions>,
    pub runs: Arc<dyn BotRuns>,
}

/// Who or what causes a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Caller(UserId),
    /// Time, a bot's run, or a signal that a caller sent.
    World,
    /// A model, with nothing in between. Too many of these in a row are an endless loop.
    Model,
}

/// What the steps since an instance was read have left for its next commit.
#[derive(Default)]
pub struct Unsaved {
    /// Spares each step the copy of the state that it needs to ask for a model. It then fails instead.
    pub in_a_hurry: bool,
    /// The tasks that were open before the first step.
    pub tasks_before: Option<Vec<TokenId>>,
    library: Library,
    history: Vec<Entry>,
    ended_calls: Vec<EndedCall>,
    signals: Vec<Event>,
    /// The path after an event takes the work that it interrupts to be undone, and may well do it again.
    interrupts: bool,
}

impl Driver {
    /// Carry out a caller's command and commit.
    pub async fn command(
        &self,
        mut tx: Tx<'_>,
        instance: &mut Stored<Instance>,
        command: Command,
        by: UserId,
    ) -> Result<()> {
        self.step(tx.db(), instance, command, Cause::Caller(by)).await?;
        self.save(&mut tx, instance).await?;
        tx.commit().await
    }

    /// After an error `instance` is of no more use; a failure of the model is `Invalid`.
    pub async fn step(&self, db: &Db, instance: &mut Instance, command: Command, cause: Cause) -> Result<()> {
        if instance.suspended && !matches!(command, Command::Cancel | Command::Signal { deferred: true, .. }) {
            return Err(Error::conflict(SUSPENDED, "A instância está suspensa."));
        }
        let model = self.models.of(db, instance).await?;
        let by = if let Cause::Caller(user) = cause { Some(user) } else { None };
        let completed = if let Command::CompleteTask { task, .. } = command { by.map(|by| (task, by)) } else { None };
        let interrupts = match command {
            Command::Trigger { wait, .. } => instance.state.wait(wait).is_some_and(|wait| wait.kind != WaitKind::Bot),
            _ => !matches!(command, Command::BotEnded { .. } | Command::Cancel),
        };
        tasks::note_open(instance);
        let input = Input::of(&command, &instance.state);
        let step =
            self.run(db, instance, &model, command, by).await?.map_err(|it| Error::invalid(it.code, it.message))?;
        instance.state = step.state;
        (instance.unattended, instance.thrown) =
            if cause == Cause::Model { (instance.unattended.saturating_add(1), instance.thrown) } else { (0, 0) };
        if instance.state.status() != Status::Running {
            instance.ended = Some(db.now());
        }
        let mut decided = Vec::new();
        step.effects.into_iter().for_each(|effect| note(instance, effect, &mut decided));
        let unsaved = &mut instance.unsaved;
        unsaved.interrupts |= interrupts;
        let set = input.settings(step.written, by);
        if !step.history.is_empty() || !step.called.is_empty() || !set.is_empty() {
            unsaved.history.push(Entry {
                at: db.now(),
                events: step.history,
                called: step.called,
                decided,
                completed,
                set,
            });
        }
        Ok(())
    }

    /// Add the instance to `tx`, with all that its steps have left.
    pub async fn save(&self, tx: &mut Tx<'_>, instance: &mut Stored<Instance>) -> Result<()> {
        let unsaved = std::mem::take(&mut instance.unsaved);
        tasks::check_inbox_rows(instance)?;
        tasks::welcome_new(tx, instance, unsaved.tasks_before).await?;
        instance.forget_past_waits();
        let given_up = if unsaved.interrupts { instance.runs_to_cancel.as_slice() } else { &[] };
        if !given_up.is_empty() && self.runs.fates(tx.db(), given_up).await?.contains(&Fate::Done) {
            let message = "O evento interromperia uma etapa cujo bot já concluiu o trabalho.";
            return Err(Error::invalid(RESULT_PENDING, message));
        }
        self.settle_runs(tx, instance).await?;
        history::append(tx, instance, &unsaved.history);
        if !unsaved.ended_calls.is_empty() {
            tx.insert(EndedCalls::new(instance, unsaved.ended_calls, tx.db().now()));
        }
        if !unsaved.signals.is_empty() {
            events::broadcast(tx, unsaved.signals, Some(instance));
            instance.thrown = instance.thrown.saturating_add(1);
        }
        tx.save(instance);
        Ok(())
    }

    /// The retry cycle that the model gives a wait's element.
    pub async fn retries(&self, db: &Db, instance: &mut Instance, wait: TokenId) -> Result<Option<Retries>> {
        let model = self.models.of(db, instance).await?;
        self.load_calls(db, instance).await?;
        let state = instance.state.clone();
        let setting = Setting::of(db, instance, None)?;
        Ok(esteira_engine::retries(&model, state, wait, &setting.context(&instance.unsaved.library)))
    }

    /// Runs the step again for as long as it asks for something that can be loaded.
    async fn run(
        &self,
        db: &Db,
        instance: &mut Instance,
        model: &Arc<Model>,
        command: Command,
        by: Option<UserId>,
    ) -> Result<Result<Step, Failure>> {
        let state = std::mem::take(&mut instance.state);
        if !model.uses_library() || instance.unsaved.in_a_hurry {
            return step_once(db, instance, model, (state, command), by).await;
        }
        instance.state = state;
        self.load_calls(db, instance).await?;
        loop {
            let (state, command) = (instance.state.clone(), command.clone());
            match step_once(db, instance, model, (state, command), by).await? {
                Err(Failure { need: Some(need), .. }) => self.load(db, &mut instance.unsaved.library, *need).await?,
                outcome => return Ok(outcome),
            }
        }
    }

    async fn load_calls(&self, db: &Db, instance: &mut Instance) -> Result<()> {
        let names: Vec<_> = instance.state.calls().map(|(_, call)| call.model_name()).collect();
        let library = &mut instance.unsaved.library;
        for name in names {
            if !library.has(&name) {
                self.load(db, library, Need::Model(name)).await?;
            }
        }
        Ok(())
    }

    async fn load(&self, db: &Db, library: &mut Library, need: Need) -> Result<()> {
        match need {
            Need::Model(name) => {
                let found = Box::pin(self.models.find(db, &name)).await?;
                library.add_model(name, found);
            }
            Need::Decision(key) => {
                let found = Box::pin(self.decisions.current(db, &key)).await?;
                library.add_decision(key, found.map(|it| (it.version, it.decision)));
            }
        }
        Ok(())
    }
}

/// What a step's context borrows.
struct Setting {
    now: Timestamp,
    zone: TimeZone,
    tenant_id: String,
    version: u32,
    instance_id: String,
    business_key: Option<String>,
    user_id: Option<String>,
    position: u32,
}

impl Setting {
    fn of(db: &Db, instance: &Instance, by: Option<UserId>) -> Result<Self> {
        Ok(Self {
            now: db.now(),
            zone: TimeZone::get(&instance.zone).map_err(Error::internal)?,
            tenant_id: db.tenant_id().map(|id| id.to_string()).unwrap_or_default(),
            version: instance.version,
            instance_id: instance.id.to_string(),
            business_key: instance.business_key.clone(),
            user_id: by.map(|user| user.to_string()),
            position: instance.history_length + instance.unsaved.history.len() as u32,
        })
    }

    fn context<'a>(&'a self, library: &'a Library) -> Context<'a> {
        let Self { now, zone, tenant_id, version, instance_id, position, .. } = self;
        let (business_key, user_id) = (self.business_key.as_deref(), self.user_id.as_deref());
        Context {
            now: *now,
            zone,
            tenant_id,
            version: *version,
            instance_id,
            business_key,
            user_id,
            position: *position,
            library,
        }
    }
}

/// A script may take seconds, so a step that can reach one is kept off the threads that serve requests.
async fn step_once(
    db: &Db,
    instance: &mut Instance,
    model: &Arc<Model>,
    (state, command): (State, Command),
    by: Option<UserId>,
) -> Result<Result<Step, Failure>> {
    let (setting, library) = (Setting::of(db, instance, by)?, &mut instance.unsaved.library);
    if !model.has_scripts() && !library.has_scripts() {
        return Ok(esteira_engine::step(model, state, command, &setting.context(library)));
    }
    let (model, lent) = (model.clone(), std::mem::take(library));
    let step = move || (esteira_engine::step(&model, state, command, &setting.context(&lent)), lent);
    let outcome;
    (outcome, *library) = tokio::task::spawn_blocking(step).await.map_err(Error::internal)?;
    Ok(outcome)
}

fn note(instance: &mut Instance, effect: Effect, decided: &mut Vec<Decided>) {
    match effect {
        Effect::QueueRun { wait, request } => instance.ask_for_run(wait, request),
        Effect::CancelRun { wait, activity_id } => instance.give_up_run(wait, activity_id),
        Effect::Broadcast(signal) => instance.unsaved.signals.push(signal),
        Effect::Decided(decision) => decided.push(*decision),
        Effect::CallEnded(call) => instance.unsaved.ended_calls.push(*call),
    }
}
