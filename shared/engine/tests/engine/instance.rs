//! Drives an instance as the service does: state and history go through JSON after every step.

use esteira_engine::{
    Activity, ActivityStatus, Command, Context, Effect, Failure, HistoryEvent, TokenId, UserTask, Variables, WaitKind,
};
use std::collections::BTreeMap;

use esteira_engine::{Library, Model, ModelName, State};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

pub struct Instance {
    model: Model,
    library: Library,
    /// The history of each called instance.
    pub called: BTreeMap<TokenId, Vec<(Timestamp, Vec<HistoryEvent>)>>,
    pub state: State,
    pub now: Timestamp,
    /// Of the last step.
    pub effects: Vec<Effect>,
    pub written: esteira_engine::Written,
    pub history: Vec<(Timestamp, Vec<HistoryEvent>)>,
}

pub fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub fn variables(value: Value) -> Variables {
    let Value::Object(variables) = value else { panic!("not an object") };
    variables
}

impl Instance {
    /// Starts at 07:00 in New York, four days before its clocks go forward.
    pub fn start(model: Model, values: Value) -> Result<Self, Failure> {
        Self::start_among(model, Vec::new(), values)
    }

    pub fn start_among(model: Model, callable: Vec<Model>, values: Value) -> Result<Self, Failure> {
        let mut library = Library::default();
        for model in callable {
            library.add_model(ModelName { key: model.key().into(), version: None }, Some((1, model.into())));
        }
        let now = time("2027-03-10T12:00Z");
        let mut instance = Self {
            model,
            library,
            called: BTreeMap::new(),
            state: State::default(),
            now,
            effects: vec![],
            written: BTreeMap::new(),
            history: vec![],
        };
        instance.apply(Command::start(variables(values)))?;
        Ok(instance)
    }

    pub fn apply(&mut self, command: Command) -> Result<&mut Self, Failure> {
        let zone = &TimeZone::get("America/New_York").unwrap();
        let context = Context {
            now: self.now,
            zone,
            tenant_id: "acme",
            version: 3,
            instance_id: "i-1",
            business_key: Some("NF-7"),
            user_id: Some("ana"),
            position: 0,
            library: &self.library,
        };
        let step = esteira_engine::step(&self.model, self.state.clone(), command, &context)?;
        let saved = serde_json::to_vec(&(&step.state, &step.history)).unwrap();
        let (state, history): (State, Vec<HistoryEvent>) = serde_json::from_slice(&saved).unwrap();
        assert_eq!((&state, &history), (&step.state, &step.history));
        (self.state, self.effects) = (state, step.effects);
        self.written = step.written;
        step.called.into_iter().for_each(|(id, events)| self.called.entry(id).or_default().push((self.now, events)));
        self.history.push((self.now, history));
        Ok(self)
    }

    pub fn refusal(&mut self, command: Command) -> Failure {
        self.apply(command).err().unwrap()
    }

    pub fn task(&self, element: &str) -> (TokenId, &UserTask) {
        self.state.tasks().find(|(_, task)| *task.activity_id == *element).unwrap()
    }

    pub fn wait(&self, element: &str) -> TokenId {
        self.state.waits().find(|wait| **wait.activity_id == *element).unwrap().id
    }

    pub fn due(&self, element: &str) -> Timestamp {
        let WaitKind::Timer { due } = self.state.wait(self.wait(element)).unwrap().kind else { panic!("not a timer") };
        due
    }

    pub fn complete(&mut self, element: &str) -> &mut Self {
        self.complete_with(element, json!({}))
    }

    pub fn complete_with(&mut self, element: &str, values: Value) -> &mut Self {
        self.apply(Command::CompleteTask { task: self.task(element).0, variables: variables(values) }).unwrap()
    }

    pub fn trigger(&mut self, element: &str) -> &mut Self {
        self.trigger_with(element, json!({}))
    }

    pub fn trigger_with(&mut self, element: &str, values: Value) -> &mut Self {
        self.apply(Command::Trigger { wait: self.wait(element), variables: variables(values) }).unwrap()
    }

    /// The open tasks, then the waits.
    pub fn pending(&self) -> String {
        let tasks = self.state.tasks().map(|(_, task)| task.activity_id.clone());
        tasks.chain(self.state.waits().map(|wait| wait.activity_id.clone())).collect::<Vec<_>>().join(" ")
    }

    pub fn activities(&self) -> Vec<Activity> {
        esteira_engine::activities(self.history.clone())
    }

    /// The history's rows: `done`, `active…` and `cancelled✗`.
    pub fn trace(&self) -> String {
        let mark = |status| match status {
            ActivityStatus::Completed => "",
            ActivityStatus::Active => "…",
            ActivityStatus::Cancelled => "✗",
        };
        let rows = self.activities().into_iter().map(|row| format!("{}{}", row.activity_id, mark(row.status)));
        rows.collect::<Vec<_>>().join(" ")
    }

    pub fn variables(&self) -> Value {
        self.state.variables().clone().into()
    }
}
