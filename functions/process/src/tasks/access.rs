//! Who may do what with a task.

use esteira_core::rights::{Manage, Member};
use esteira_core::{Caller, Error};
use esteira_engine::{TokenId, UserTask};

use super::audience::Audience;
use crate::instances::Instance;

/// Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    /// Whoever started the instance.
    Read,
    /// Whoever delegated the task.
    Delegate,
    Act,
}

pub fn access(member: &Member, instance: &Instance, token: TokenId, task: &UserTask) -> Access {
    if member.may::<Manage>() || names_any(task, &Audience::personal(member)) {
        Access::Act
    } else if instance.terms_of(token).owner == Some(member.user) {
        Access::Delegate
    } else if instance.started_by == Some(member.user) {
        Access::Read
    } else {
        Access::None
    }
}

/// Whether one of the instance's open tasks names the caller.
pub fn involves(instance: &Instance, caller: &Caller) -> bool {
    let personal = Audience::personal(caller);
    instance.state.tasks().any(|(_, task)| names_any(task, &personal))
}

pub fn is_assigned_to(task: &UserTask, caller: &Caller) -> bool {
    Audience::assignee_of(task).is_some_and(|assignee| Audience::personal(caller).contains(&assignee))
}

fn names_any(task: &UserTask, audiences: &[Audience]) -> bool {
    Audience::named_by(task).any(|named| audiences.contains(&named))
}

pub fn task_not_found() -> Error {
    Error::not_found("task_not_found", "Tarefa não encontrada.")
}
