//! What an expression can see and change.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::{Budget, Error};

/// Which variables a name refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The innermost variable of that name, a transient one first; a new one belongs to the instance.
    Nearest,
    /// Only the current execution's own.
    Local,
    /// Only the instance's own.
    Instance,
    /// Only those that are forgotten at the next wait.
    Transient,
    /// The same, and only the current execution's own.
    TransientLocal,
}

/// What the engine knows besides variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    InstanceId,
    /// Of the instance at the top of the call tree.
    RootInstanceId,
    BusinessKey,
    DefinitionKey,
    DefinitionId,
    TenantId,
    ExecutionId,
    /// Of the listener that is running.
    EventName,
    /// A map of all that are in sight.
    Variables,
    ActivityId,
    ActivityName,
    UserId,
    TaskName,
    TaskAssignee,
    TaskId,
    TaskDescription,
    TaskPriority,
    TaskDue,
    TaskFormKey,
}

/// What a task listener can do to its task. Each takes one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TaskChange {
    Assignee,
    Name,
    Description,
    Priority,
    Due,
    AddUsers,
    AddGroups,
    DeleteUser,
    DeleteGroup,
}

impl TaskChange {
    pub(crate) fn apply(
        self,
        environment: &mut dyn Environment,
        value: &Value,
        budget: &mut Budget,
    ) -> Result<(), Error> {
        // A candidate is compared with those that the task has.
        budget.spend(crate::weigh(value, usize::MAX)?.saturating_mul(8))?;
        environment.change_task(self, value).map_err(|cause| Error::new("invalid_value", cause))
    }
}

/// A function that [`Environment::call`] answers.
#[derive(Debug)]
pub struct HostFunction {
    /// With its prefix, as in `task:get`.
    pub name: &'static str,
    pub arguments: RangeInclusive<usize>,
}

/// The names that mean something where an expression or a script stands.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dialect {
    /// In a task listener `task` is the task, and not a variable.
    pub has_task: bool,
    /// In a case, so are `caseInstance` and `planItemInstance`.
    pub has_case: bool,
    pub functions: &'static [HostFunction],
}

impl Dialect {
    /// The names that stand for the engine's objects.
    pub(crate) fn objects(self) -> impl Iterator<Item = &'static str> {
        // Flowable's `planItemInstances` query is listed so that it is refused, and not taken for a variable.
        const OF_CASE: &[&str] = &["caseInstance", "planItemInstance", "variableContainer", "planItemInstances"];
        let of_case = if self.has_case { OF_CASE } else { &[] };
        ["execution"].into_iter().chain(self.has_task.then_some("task")).chain(of_case.iter().copied())
    }
}

pub trait Environment {
    fn variable(&self, name: &str, reach: Reach) -> Option<&Value>;
    /// The nearest variable, to be changed where it is. Asking for it counts as an update.
    fn variable_mut(&mut self, name: &str) -> Option<&mut Value>;
    fn set_variable(&mut self, name: &str, value: Value, reach: Reach);
    fn remove_variable(&mut self, name: &str, reach: Reach);
    fn fact(&self, fact: Fact) -> Value;
    fn now(&self) -> Timestamp;
    /// For dates with no offset.
    fn zone(&self) -> &TimeZone;

    /// Changes the task whose listener is running, or gives the modeller a cause.
    fn change_task(&mut self, _change: TaskChange, _value: &Value) -> Result<(), String> {
        Err("não há uma tarefa aqui".into())
    }

    /// Answers a function of the [`Dialect`], or gives the modeller a cause.
    fn call(&self, function: &str, _arguments: &[Value]) -> Result<Value, String> {
        Err(format!("a função '{function}' não está disponível aqui"))
    }
}
