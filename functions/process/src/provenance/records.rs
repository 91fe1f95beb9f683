use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use esteira_core::UserId;
use esteira_engine::{Command, State, TokenId, WaitKind, Writer, Written};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The way by which a value came. The names are stored and shown, so they never change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
#[schema(as = VariableChannel)]
pub enum Channel {
    Start,
    /// The completion of a task.
    Task,
    Draft,
    /// A message or a signal.
    Event,
    /// A manager ended a wait by hand.
    Trigger,
    Bot,
    /// A script, an expression or a mapping.
    Model,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    /// The called instance whose variables they are.
    #[serde(rename = "of", skip_serializing_if = "Option::is_none")]
    pub called: Option<TokenId>,
    #[serde(rename = "via")]
    pub channel: Channel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<UserId>,
    #[serde(rename = "at", skip_serializing_if = "Option::is_none")]
    pub element: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TokenId>,
}

/// The variables that one source set in one step.
#[derive(Serialize, Deserialize)]
pub struct Setting(pub Source, pub Vec<String>);

/// What a command brings in, noted before the step uses it up.
pub struct Input {
    channel: Channel,
    names: BTreeSet<String>,
    /// Absent for a signal, which any instance of the tree may take.
    instance: Option<TokenId>,
    task: Option<TokenId>,
    /// The bot step whose run has ended.
    bot_step: Option<Arc<str>>,
}

impl Input {
    pub fn of(command: &Command, state: &State) -> Self {
        let wait = |id: &TokenId| state.wait(*id);
        let (channel, sent, token) = match command {
            Command::Start { at: None, variables, .. } => (Channel::Start, Some(variables), Some(TokenId::ROOT)),
            Command::Start { variables, .. } => (Channel::Event, Some(variables), Some(TokenId::ROOT)),
            Command::CompleteTask { task, variables } => (Channel::Task, Some(variables), Some(*task)),
            Command::SaveTask { task, variables } => (Channel::Draft, Some(variables), Some(*task)),
            Command::Signal { signal, .. } => (Channel::Event, Some(&signal.variables), None),
            Command::Trigger { wait: id, variables } => match wait(id).map(|wait| wait.kind) {
                Some(WaitKind::Subscription(_)) => (Channel::Event, Some(variables), Some(*id)),
                _ => (Channel::Trigger, Some(variables), Some(*id)),
            },
            Command::BotEnded { wait, outcome } => (Channel::Trigger, Some(&outcome.overrides), Some(*wait)),
            _ => (Channel::Model, None, None),
        };
        let bot_step = if let Command::BotEnded { wait: id, .. } = command { wait(id) } else { None };
        Self {
            channel,
            names: sent.into_iter().flat_map(|variables| variables.keys().cloned()).collect(),
            instance: token.map(|token| state.instance_of(token)),
            task: token.filter(|_| matches!(channel, Channel::Task | Channel::Draft)),
            bot_step: bot_step.map(|wait| wait.activity_id.clone()),
        }
    }

    /// A value that was sent and then overwritten in the same step is the model's.
    pub fn settings(self, written: Written, by: Option<UserId>) -> Vec<Setting> {
        let mut names_by_source = BTreeMap::<_, Vec<_>>::new();
        for ((instance, name), Writer { element, received }) in written {
            let is_target = self.instance.is_none_or(|target| target == instance);
            let (channel, by, task) = match is_target {
                true if received && self.names.contains(&name) => (self.channel, by, self.task),
                true if element.is_some() && element == self.bot_step => (Channel::Bot, None, None),
                _ => (Channel::Model, None, None),
            };
            let called = Some(instance).filter(|instance| *instance != TokenId::ROOT);
            names_by_source.entry(Source { called, channel, by, element, task }).or_default().push(name);
        }
        names_by_source.into_iter().map(|(source, names)| Setting(source, names)).collect()
    }
}
