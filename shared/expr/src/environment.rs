//! What an expression can see and change.

use serde_json::Value;

/// Which variables a name refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The innermost variable of that name; a new one belongs to the instance.
    Nearest,
    /// Only the current execution's own.
    Local,
}

/// What the engine knows besides variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    InstanceId,
    BusinessKey,
    DefinitionKey,
    ActivityId,
    ActivityName,
    UserId,
    TaskName,
    TaskAssignee,
}

pub trait Environment {
    fn variable(&self, name: &str, reach: Reach) -> Option<&Value>;
    fn set_variable(&mut self, name: &str, value: Value, reach: Reach);
    fn remove_variable(&mut self, name: &str, reach: Reach);
    fn fact(&self, fact: Fact) -> Option<&str>;
}
