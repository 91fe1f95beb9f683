//! Whose lists a task is in. A model names a person by user id or by e-mail address, in any letter case.

use esteira_core::rights::{Manage, Member};
use esteira_core::{Caller, KeyPart, UserId, normal_name};
use esteira_engine::UserTask;
use serde::{Deserialize, Serialize};

/// Each name is as `normal_name` gives it. The variants' names are part of the stored format.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Managers,
    Assignee(String),
    Candidate(String),
    Group(String),
    /// Whoever delegated it.
    Owner(UserId),
}

impl Audience {
    pub fn candidates_of(task: &UserTask) -> impl Iterator<Item = Self> {
        let users = task.candidate_users.iter().map(|name| Self::Candidate(normal_name(name)));
        users.chain(task.candidate_groups.iter().map(|name| Self::Group(normal_name(name))))
    }

    pub fn assignee_of(task: &UserTask) -> Option<Self> {
        task.assignee.as_ref().map(|name| Self::Assignee(normal_name(name)))
    }

    /// Those who have to do it: its assignee, or else its candidates.
    pub fn awaited_by(task: &UserTask) -> Vec<Self> {
        Self::assignee_of(task).map_or_else(|| Self::candidates_of(task).collect(), |assignee| vec![assignee])
    }

    /// Everyone that it names, also once it is claimed.
    pub fn named_by(task: &UserTask) -> impl Iterator<Item = Self> {
        Self::assignee_of(task).into_iter().chain(Self::candidates_of(task))
    }

    pub fn assignee(id: UserId, email: &str) -> Vec<Self> {
        vec![Self::Assignee(id.to_string()), Self::Assignee(email.to_owned())]
    }

    /// Every way in which a task can name the caller. None names a key.
    pub fn personal(caller: &Caller) -> Vec<Self> {
        if !caller.is_person() {
            return Vec::new();
        }
        let mut all = Self::assignee(caller.user, &caller.email);
        all.extend([caller.user.to_string(), caller.email.clone()].map(Self::Candidate));
        all.extend(caller.process_roles().iter().cloned().map(Self::Group));
        all
    }

    pub fn visible_to(member: &Member) -> Vec<Self> {
        if member.may::<Manage>() { vec![Self::Managers] } else { Self::personal(member) }
    }
}

impl KeyPart for Audience {
    fn push_to(&self, key: &mut String) {
        match self {
            Self::Managers => "all".push_to(key),
            Self::Assignee(name) => ("assignee", name).push_to(key),
            Self::Candidate(name) => ("candidate", name).push_to(key),
            Self::Group(name) => ("group", name).push_to(key),
            Self::Owner(user) => ("owner", user).push_to(key),
        }
    }
}
