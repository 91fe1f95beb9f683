//! The members of `execution`, `task`, `caseInstance` and their like, which are the same in JUEL and in JavaScript.

use crate::environment::{Fact, Reach, TaskChange};
use crate::error::{Error, excerpt};

pub(crate) enum Member {
    Fact(Fact),
    Variable(Verb, Reach),
    Task(TaskChange),
    /// The object `execution`.
    Execution,
}

/// Each takes a variable's name, and `Set` also a value.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Verb {
    Get,
    Has,
    Set,
    Remove,
}

/// `arguments` is `None` for a property.
pub(crate) fn find(object: &str, member: &str, arguments: Option<usize>) -> Result<Member, Error> {
    let found = match arguments {
        None => property(object, member),
        Some(0) => property_of(member).and_then(|name| property(object, &name)),
        Some(count) => variable_method(object, member, count)
            .or_else(|| task_change(member).filter(|_| object == "task" && count == 1).map(Member::Task)),
    };
    found.ok_or_else(|| Error::unsupported(format!("'{object}.{}' não é suportado nessa forma", excerpt(member))))
}

pub(crate) fn is_method(object: &str, member: &str) -> bool {
    (0..=2).any(|count| find(object, member, Some(count)).is_ok())
}

fn property(object: &str, name: &str) -> Option<Member> {
    if (object, name) == ("task", "execution") { Some(Member::Execution) } else { fact(object, name).map(Member::Fact) }
}

fn task_change(method: &str) -> Option<TaskChange> {
    Some(match method {
        "setAssignee" => TaskChange::Assignee,
        "setName" => TaskChange::Name,
        "setDescription" => TaskChange::Description,
        "setPriority" => TaskChange::Priority,
        "setDueDate" => TaskChange::Due,
        "addCandidateUser" | "addCandidateUsers" => TaskChange::AddUsers,
        "addCandidateGroup" | "addCandidateGroups" => TaskChange::AddGroups,
        "deleteCandidateUser" => TaskChange::DeleteUser,
        "deleteCandidateGroup" => TaskChange::DeleteGroup,
        _ => return None,
    })
}

fn property_of(getter: &str) -> Option<String> {
    let (initial, rest) = getter.strip_prefix("get")?.split_at_checked(1)?;
    Some(initial.to_ascii_lowercase() + rest)
}

fn variable_method(object: &str, method: &str, arguments: usize) -> Option<Member> {
    let (verb, rest) = match (method.split_once("Variable")?, arguments) {
        ((start, end), 1) if start.starts_with("get") => (Verb::Get, (&start[3..], end)),
        ((start, end), 1) if start.starts_with("has") => (Verb::Has, (&start[3..], end)),
        ((start, end), 1) if start.starts_with("remove") => (Verb::Remove, (&start[6..], end)),
        ((start, end), 2) if start.starts_with("set") => (Verb::Set, (&start[3..], end)),
        _ => return None,
    };
    let reach = match rest {
        _ if object == "planItemInstances" => return None,
        ("", "" | "Local") if object == "caseInstance" => Reach::Instance,
        ("", "") => Reach::Nearest,
        ("", "Local") => Reach::Local,
        ("Transient", "") => Reach::Transient,
        ("Transient", "Local") => Reach::TransientLocal,
        _ => return None,
    };
    Some(Member::Variable(verb, reach))
}

fn fact(object: &str, property: &str) -> Option<Fact> {
    match (object, property) {
        ("execution" | "task", "processInstanceId") => Some(Fact::InstanceId),
        ("caseInstance", "id") | ("planItemInstance", "caseInstanceId") => Some(Fact::InstanceId),
        ("caseInstance", "businessKey") => Some(Fact::BusinessKey),
        ("caseInstance", "caseDefinitionKey") => Some(Fact::DefinitionKey),
        ("planItemInstance", "planItemDefinitionId") => Some(Fact::ActivityId),
        ("planItemInstance", "name") => Some(Fact::ActivityName),
        ("execution", "rootProcessInstanceId") => Some(Fact::RootInstanceId),
        ("execution", "processInstanceBusinessKey") => Some(Fact::BusinessKey),
        ("execution", "processDefinitionKey") => Some(Fact::DefinitionKey),
        ("execution", "currentActivityId" | "activityId") | ("task", "taskDefinitionKey") => Some(Fact::ActivityId),
        ("execution", "currentActivityName") => Some(Fact::ActivityName),
        ("execution", "id") | ("task", "executionId") => Some(Fact::ExecutionId),
        ("execution" | "task", "processDefinitionId") => Some(Fact::DefinitionId),
        ("execution" | "task", "tenantId") => Some(Fact::TenantId),
        ("execution" | "task", "eventName") => Some(Fact::EventName),
        ("execution" | "task", "variables") => Some(Fact::Variables),
        ("task", "id") => Some(Fact::TaskId),
        ("task", "description") => Some(Fact::TaskDescription),
        ("task", "priority") => Some(Fact::TaskPriority),
        ("task", "dueDate") => Some(Fact::TaskDue),
        ("task", "formKey") => Some(Fact::TaskFormKey),
        ("task", "name") => Some(Fact::TaskName),
        ("task", "assignee") => Some(Fact::TaskAssignee),
        _ => None,
    }
}
