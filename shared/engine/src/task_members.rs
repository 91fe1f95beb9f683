//! What a task listener reads of its task and changes in it, within the limits that also hold for the model.

use esteira_expr::{Fact, TaskChange, to_text};
use serde_json::Value;

use crate::evaluate::{identifier, priority};
use crate::tokens::TokenKind;
use crate::xml::non_blank;
use crate::{Context, MAX_NAME, State, TokenId, UserTask, schedule};

pub(crate) const MAX_DESCRIPTION: usize = 4_000;
/// Of users, and again of groups.
const MAX_CANDIDATES: usize = 100;

pub(crate) fn fact(task: &UserTask, fact: Fact) -> Value {
    match fact {
        Fact::TaskName => task.name.as_deref().into(),
        Fact::TaskAssignee => task.assignee.as_deref().into(),
        Fact::TaskDescription => task.description.as_deref().into(),
        Fact::TaskPriority => task.priority.into(),
        Fact::TaskDue => task.due.map(|due| due.to_string()).into(),
        Fact::TaskFormKey => task.form_key.as_deref().into(),
        _ => Value::Null,
    }
}

pub(crate) fn change(
    state: &mut State,
    id: TokenId,
    context: &Context,
    change: TaskChange,
    value: &Value,
) -> Result<(), String> {
    let Some(TokenKind::Task(task)) = state.tokens.get_mut(id).map(|token| &mut token.kind) else {
        return Err("a tarefa já terminou".into());
    };
    let text = to_text(value);
    let text = non_blank(&text);
    match change {
        TaskChange::Assignee => task.assignee = text.map(identifier).transpose()?,
        TaskChange::Name => task.name = text.map(|text| cut(text, MAX_NAME)),
        TaskChange::Description => task.description = text.map(|text| cut(text, MAX_DESCRIPTION)),
        TaskChange::Priority => task.priority = priority(text.unwrap_or_default())?,
        TaskChange::Due => task.due = text.map(|text| schedule::moment(text, context.now, context.zone)).transpose()?,
        TaskChange::AddUsers => add_candidates(&mut task.candidate_users, value).map(drop)?,
        TaskChange::AddGroups => add_candidates(&mut task.candidate_groups, value).map(drop)?,
        TaskChange::DeleteUser => task.candidate_users.retain(|name| Some(name.as_str()) != text),
        TaskChange::DeleteGroup => task.candidate_groups.retain(|name| Some(name.as_str()) != text),
    }
    Ok(())
}

pub(crate) fn cut(text: &str, limit: usize) -> String {
    text.chars().take(limit).collect()
}

/// `value` is a list, or a text with commas. Returns how many comparisons it may have taken.
pub(crate) fn add_candidates(names: &mut Vec<String>, value: &Value) -> Result<usize, String> {
    let mut comparisons = 0;
    for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
        for name in to_text(item).split(',').filter_map(non_blank) {
            comparisons += names.len();
            if names.iter().any(|known| known == name) {
                continue;
            }
            if names.len() == MAX_CANDIDATES {
                return Err(format!("a tarefa tem mais de {MAX_CANDIDATES} candidatos"));
            }
            names.push(identifier(name)?);
        }
    }
    Ok(comparisons)
}
