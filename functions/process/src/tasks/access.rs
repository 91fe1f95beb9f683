//! Who may do what with a task. A model names a person by user id or by e-mail address, in any letter case.

use esteira_core::Caller;
use esteira_core::rights::{Manage, Member};
use esteira_engine::UserTask;

use crate::instances::Instance;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Act,
}

pub fn access(member: &Member, instance: &Instance, task: &UserTask) -> Access {
    if member.may::<Manage>() || is_meant_for(task, member) {
        Access::Act
    } else if instance.started_by == Some(member.user) {
        Access::Read
    } else {
        Access::None
    }
}

pub fn is_meant_for(task: &UserTask, caller: &Caller) -> bool {
    let names = names_of(caller);
    caller.is_person() && task.assignee.iter().chain(&task.candidate_users).any(|name| names.contains(&normal(name)))
}

pub fn is_assigned_to(task: &UserTask, caller: &Caller) -> bool {
    task.assignee.as_ref().is_some_and(|name| names_of(caller).contains(&normal(name)))
}

pub fn names_of(caller: &Caller) -> [String; 2] {
    [caller.user.to_string(), caller.email.clone()]
}

pub fn normal(name: &str) -> String {
    name.trim().to_lowercase()
}
