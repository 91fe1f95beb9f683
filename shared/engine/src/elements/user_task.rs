//! The user task: who it is for, and what they see.

use esteira_expr::Expression;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::Kind;
use super::listeners::{self, TaskListeners};
use crate::evaluate::{identifier, priority, variable_name};
use crate::model::mismatch;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::task_members::{MAX_DESCRIPTION, add_candidates, cut};
use crate::tokens::TokenKind;
use crate::xml::non_blank;
use crate::{Failure, MAX_NAME, TokenId, UserTask, Variables, cmmn, schedule};

/// Flowable's.
const DEFAULT_PRIORITY: i32 = 50;

#[derive(Debug, Default)]
pub(crate) struct UserTaskModel {
    name: Option<Expression>,
    description: Option<Expression>,
    assignee: Option<Expression>,
    users: Vec<Expression>,
    groups: Vec<Expression>,
    form_key: Option<Expression>,
    priority: Option<Expression>,
    due: Option<Expression>,
    /// These name the variables that get the task's id, and that of whoever completes it.
    id_variable: Option<Expression>,
    completer_variable: Option<Expression>,
    listeners: TaskListeners,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let due = |text: &str| schedule::moment(text, Timestamp::UNIX_EPOCH, &TimeZone::UTC);
    let mut variable =
        |name| reader.setting(element, name).and_then(|text| reader.checked(element, text, variable_name));
    let (id_variable, completer_variable) = (variable("taskIdVariableName"), variable("taskCompleterVariableName"));
    let mut task = UserTaskModel {
        id_variable,
        completer_variable,
        name: element.attribute("name").and_then(|text| reader.expression(element, text)),
        description: element.documentation().and_then(|text| reader.expression(element, &text)),
        assignee: reader.setting(element, "assignee").and_then(|text| reader.checked(element, text, identifier)),
        form_key: reader.setting(element, "formKey").and_then(|text| reader.checked(element, text, identifier)),
        priority: reader.setting(element, "priority").and_then(|text| reader.checked(element, text, priority)),
        due: reader.setting(element, "dueDate").and_then(|text| reader.checked(element, text, due)),
        listeners: listeners::of_task(reader, element),
        ..UserTaskModel::default()
    };
    for (name, list) in [("candidateUsers", &mut task.users), ("candidateGroups", &mut task.groups)] {
        let entries = entries(reader.setting(element, name).unwrap_or_default());
        list.extend(entries.filter_map(|entry| reader.expression(element, entry)));
    }
    for role in element.children().filter(|child| matches!(child.tag(), "humanPerformer" | "potentialOwner")) {
        task.read_role(reader, role);
    }
    Some(Kind::UserTask(task.into()))
}

/// Splits at the commas that are outside every `${...}`.
fn entries(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(is_separator).filter_map(non_blank)
}

impl UserTaskModel {
    /// The standard's way to assign: `user(ana), group(fiscal)`, where a bare potential owner is a group.
    fn read_role<'x>(&mut self, reader: &mut Reader<'x>, role: Element<'x>) {
        let formal = role.child("resourceAssignmentExpression").and_then(|it| it.children().find_map(Element::text));
        let named = || {
            let resource = reader.root(&role.child("resourceRef")?.text()?, "resource")?;
            resource.attribute("name").map(str::to_owned)
        };
        let Some(text) = formal.or_else(named) else {
            return reader.warn(role, "ignored_setting", format!("{} não nomeia ninguém e foi ignorado", role.tag()));
        };
        let unwrap = |entry, prefix| str::strip_prefix(entry, prefix)?.strip_suffix(')').map(str::trim);
        if role.tag() == "humanPerformer" {
            self.assignee = reader.checked(role, unwrap(&text, "user(").unwrap_or(&text), identifier);
            return;
        }
        for entry in entries(&text) {
            match unwrap(entry, "user(") {
                Some(user) => self.users.extend(reader.expression(role, user)),
                None => self.groups.extend(reader.expression(role, unwrap(entry, "group(").unwrap_or(entry))),
            }
        }
    }

    pub(crate) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (now, zone, root) = (run.context.now, run.context.zone, run.context.instance_id);
        let name = run.plan_item_name(path.scope)?.or(self.name.as_ref());
        let at = &mut path;
        let task = UserTask {
            activity_id: at.node.id.clone(),
            name: label(run, at, name, MAX_NAME)?,
            description: label(run, at, self.description.as_ref(), MAX_DESCRIPTION)?,
            assignee: run.parsed(at, self.assignee.as_ref(), identifier)?,
            candidate_users: candidates(run, at, &self.users)?,
            candidate_groups: candidates(run, at, &self.groups)?,
            form_key: run.parsed(at, self.form_key.as_ref(), identifier)?,
            priority: run.parsed(at, self.priority.as_ref(), priority)?.unwrap_or(DEFAULT_PRIORITY),
            due: run.parsed(at, self.due.as_ref(), |text| schedule::moment(text, now, zone))?,
            created: now,
        };
        let is_assigned = task.assignee.is_some();
        let id = run.open(path, TokenKind::Task(task.into()))?;
        set_named(run, id, self.id_variable.as_ref(), || id.wait_id(root).into())?;
        if is_assigned {
            run.notify_task(id, &self.listeners.assignment)?;
        }
        run.notify_task(id, &self.listeners.create)
    }
}

pub(crate) fn complete(run: &mut Run, id: TokenId, variables: Variables) -> Result<(), Failure> {
    let (model, user) = (model_of(run, id)?, run.context.user_id);
    run.receive(id, variables)?;
    set_named(run, id, model.completer_variable.as_ref(), || user.into())?;
    run.notify_task(id, &model.listeners.complete)?;
    if let Some(task) = run.state.task(id).filter(|_| model.id_variable.is_some()) {
        run.state.remembered.insert(task.activity_id.clone(), (id, task.clone()));
    }
    run.complete(id)
}

/// Does nothing for a token that is not a task.
pub(crate) fn before_removal(run: &mut Run, id: TokenId) -> Result<(), Failure> {
    if run.state.task(id).is_none() {
        return Ok(());
    }
    run.notify_task(id, &model_of(run, id)?.listeners.delete)
}

fn set_named(
    run: &mut Run,
    id: TokenId,
    name: Option<&Expression>,
    value: impl FnOnce() -> Value,
) -> Result<(), Failure> {
    if name.is_none() {
        return Ok(());
    }
    let name = run.at_rest(id, |run, path| run.parsed(path, name, variable_name))?;
    run.receive(id, name.map(|name| (name, value())).into_iter().collect())
}

pub(crate) fn assign(run: &mut Run, id: TokenId, assignee: Option<String>) -> Result<(), Failure> {
    let listeners = &model_of(run, id)?.listeners;
    match run.state.tokens.get_mut(id).map(|token| &mut token.kind) {
        Some(TokenKind::Task(task)) if task.assignee != assignee => task.assignee = assignee,
        _ => return Ok(()),
    }
    cmmn::reconsider(run, id);
    run.notify_task(id, &listeners.assignment)
}

fn model_of<'a>(run: &Run<'a>, id: TokenId) -> Result<&'a UserTaskModel, Failure> {
    let task = run.state.task(id).ok_or_else(crate::task::task_not_found)?;
    match &run.node_at(id)?.kind {
        Kind::UserTask(model) => Ok(model),
        _ => Err(mismatch(&task.activity_id)),
    }
}

/// Text that is only read by people. As in Flowable, if it cannot be evaluated it is shown as written.
fn label<'a>(
    run: &mut Run<'a>,
    path: &mut Path<'a>,
    source: Option<&Expression>,
    limit: usize,
) -> Result<Option<String>, Failure> {
    let cut = |text: &str| cut(text, limit);
    match run.text(path, source) {
        Ok(text) => Ok(text.as_deref().map(cut)),
        Err(_) => {
            let text = source.map(|expression| cut(expression.source()));
            run.spend(path.node, limit).map(|()| text)
        }
    }
}

/// Each expression gives a list, or a text with commas.
fn candidates<'a>(run: &mut Run<'a>, path: &mut Path<'a>, sources: &[Expression]) -> Result<Vec<String>, Failure> {
    let node = path.node;
    let invalid = |cause| Failure::at(&node.id, "invalid_value", cause);
    let mut names: Vec<String> = Vec::new();
    for source in sources {
        let comparisons = add_candidates(&mut names, &run.evaluate(path, source)?).map_err(invalid)?;
        run.spend(node, comparisons)?;
    }
    Ok(names)
}
