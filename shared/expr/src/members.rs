//! The members of `execution`, `task`, `caseInstance` and their like, which are the same in JUEL and in JavaScript.

use crate::environment::{Fact, Reach};
use crate::error::{Error, excerpt};

pub(crate) enum Member {
    Fact(Fact),
    Variable(Verb, Reach),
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
        None => fact(object, member).map(Member::Fact),
        Some(0) => property_of(member).and_then(|property| fact(object, &property)).map(Member::Fact),
        Some(count) => variable_method(object, member, count),
    };
    found.ok_or_else(|| Error::unsupported(format!("'{object}.{}' não é suportado nessa forma", excerpt(member))))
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
        ("", "Local") if object != "task" => Reach::Local,
        ("Transient", "" | "Local") => Reach::Transient,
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
        ("task", "name") => Some(Fact::TaskName),
        ("task", "assignee") => Some(Fact::TaskAssignee),
        _ => None,
    }
}
