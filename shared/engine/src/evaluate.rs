//! Expressions, evaluated where a path is.

use std::sync::Arc;

use esteira_expr::{Budget, Environment, Expression, Fact, Reach, TaskChange, check_name, excerpt, to_text, weigh};
use serde_json::Value;

use crate::code::{Action, Evaluable};
use crate::model::Model;
use crate::run::{Path, Run};
use crate::state::State;
use crate::task_members;
use crate::tokens::Token;
use crate::variables::{Change, ChangeKind, Scratch, hidden, merged, weight};
use crate::xml::non_blank;
use crate::{Context, Failure, MAX_NAME, TokenId, Variables, cmmn, is_too_long};

pub(crate) struct View<'v, 'a> {
    model: &'a Model,
    context: &'a Context<'a>,
    state: &'v mut State,
    scratch: &'v mut Scratch,
    path: &'v mut Path<'a>,
    task: TokenId,
    instance: TokenId,
}

impl View<'_, '_> {
    /// In a case, local variables are those of the plan item that the path is in.
    fn plan_item(&self) -> Option<&Token> {
        self.state.tokens.get(self.path.scope).filter(|token| token.standing().is_some())
    }

    fn holder(&mut self, name: &str, reach: Reach) -> &mut Variables {
        let is_transient = self.scratch.transient.get(&self.instance).is_some_and(|it| it.contains_key(name));
        if reach == Reach::Transient {
            return self.scratch.transient.entry(self.instance).or_default();
        } else if is_transient {
            // It would hide the one that is set now.
            self.scratch.transient.entry(self.instance).or_default().remove(name);
        }
        if reach == Reach::Instance {
            return self.state.locals_of(self.instance);
        } else if reach == Reach::Local && self.plan_item().is_some() {
            return self.state.locals_of(self.path.scope);
        }
        if reach == Reach::Local || self.path.locals.contains_key(name) || self.state.tokens.aggregates(self.path.scope)
        {
            return &mut self.path.locals;
        }
        self.state.holder(self.path.scope, name)
    }

    fn note_writer(&mut self, name: &str) {
        let writer = crate::Writer { element: Some(self.path.node.id.clone()), received: false };
        self.scratch.written.insert((self.instance, name.to_owned()), writer);
    }

    fn note(&mut self, name: &str, reach: Reach, kind: ChangeKind) {
        if self.model.watches_variables && reach != Reach::Transient {
            self.scratch.changes.push(Change { instance: self.instance, name: name.to_owned(), kind });
        }
    }
}

impl Environment for View<'_, '_> {
    fn variable(&self, name: &str, reach: Reach) -> Option<&Value> {
        let transient = || self.scratch.transient.get(&self.instance)?.get(name);
        let local = || self.path.locals.get(name);
        let own_transient = || {
            let name = self.scratch.has_hidden.then(|| hidden(name))?;
            self.path.locals.get(&name).or_else(|| self.state.visible(self.path.scope).find_map(|it| it.get(&name)))
        };
        match reach {
            Reach::Transient => own_transient().or_else(transient),
            Reach::TransientLocal => own_transient(),
            Reach::Local => local().or_else(|| self.plan_item()?.locals.get(name)),
            Reach::Instance => transient().or_else(|| self.state.variables_of(self.instance).get(name)),
            Reach::Nearest => own_transient()
                .or_else(transient)
                .or_else(local)
                .or_else(|| self.state.visible(self.path.scope).find_map(|variables| variables.get(name))),
        }
    }

    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) {
        if reach == Reach::TransientLocal {
            self.scratch.has_hidden = true;
            return drop(self.path.locals.insert(hidden(name), value));
        } else if self.scratch.has_hidden {
            self.path.locals.remove(&hidden(name));
        }
        let kind = ChangeKind::of_setting(self.holder(name, reach).insert(name.to_owned(), value).as_ref());
        self.note(name, reach, kind);
        let is_stored = reach != Reach::Transient && !self.path.locals.contains_key(name);
        if reach == Reach::Instance || is_stored && self.state.holder_id(self.path.scope, name) == self.instance {
            self.note_writer(name);
        }
    }

    fn remove_variable(&mut self, name: &str, reach: Reach) {
        if reach == Reach::TransientLocal {
            return drop(self.path.locals.remove(&hidden(name)));
        }
        if self.holder(name, reach).remove(name).is_some() {
            self.note(name, reach, ChangeKind::Delete);
        }
    }

    fn fact(&self, fact: Fact) -> Value {
        let (call, root) = (self.state.call(self.instance), self.context.instance_id);
        match fact {
            Fact::ExecutionId if self.path.scope != self.instance => self.path.scope.wait_id(root).into(),
            Fact::InstanceId | Fact::ExecutionId => self.instance.instance_id(root).into(),
            Fact::RootInstanceId => root.into(),
            Fact::BusinessKey => call.map_or(self.context.business_key, |call| call.business_key.as_deref()).into(),
            Fact::DefinitionKey => self.model.key().into(),
            Fact::DefinitionId => {
                format!("{}:{}", self.model.key(), call.map_or(self.context.version, |call| call.version)).into()
            }
            Fact::TenantId => self.context.tenant_id.into(),
            Fact::ActivityId => (*self.path.node.id).into(),
            Fact::ActivityName => self.path.node.name.as_deref().into(),
            Fact::EventName => self.scratch.event.into(),
            Fact::UserId => self.context.user_id.into(),
            Fact::Variables => {
                let own = self.scratch.transient.get(&self.instance).into_iter().chain([&self.path.locals]);
                merged(own.chain(self.state.visible(self.path.scope))).into()
            }
            Fact::TaskId => self.task.wait_id(root).into(),
            of_task => self.state.task(self.task).map(|task| task_members::fact(task, of_task)).unwrap_or_default(),
        }
    }

    fn now(&self) -> jiff::Timestamp {
        self.context.now
    }

    fn zone(&self) -> &jiff::tz::TimeZone {
        self.context.zone
    }

    fn variable_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.variable(name, Reach::Nearest)?;
        if self.variable(name, Reach::TransientLocal).is_some() {
            let name = hidden(name);
            return self
                .path
                .locals
                .get_mut(&name)
                .or_else(|| self.state.holder(self.path.scope, &name).get_mut(&name));
        } else if self.variable(name, Reach::Transient).is_some() {
            return self.holder(name, Reach::Transient).get_mut(name);
        }
        self.note(name, Reach::Nearest, ChangeKind::Update);
        if self.path.locals.contains_key(name) {
            return self.path.locals.get_mut(name);
        }
        // Not `holder`: an aggregation keeps what its iterations set, but not what they change in place.
        let scope = self.state.tokens.scopes(self.path.scope).find(|(_, scope)| scope.locals.contains_key(name));
        let owner = scope.map_or(self.instance, |(id, _)| id);
        if owner == self.instance {
            self.note_writer(name);
        }
        self.state.holder(owner, name).get_mut(name)
    }

    fn change_task(&mut self, change: TaskChange, value: &Value) -> Result<(), String> {
        task_members::change(self.state, self.task, self.context, change, value)
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Result<Value, String> {
        if let Some(truth) = cmmn::answer(self.state, self.path.scope, function) {
            return Ok(truth.into());
        }
        let id = arguments.first().map(to_text).unwrap_or_default();
        let token = id.strip_prefix(self.context.instance_id).and_then(|rest| rest.strip_prefix('-')?.parse().ok());
        let remembered = |token| self.state.remembered.values().find(|(it, _)| *it == token).map(|(_, task)| task);
        let task = token.map(TokenId).and_then(|token| self.state.task(token).or_else(|| remembered(token)));
        let task =
            task.ok_or_else(|| format!("a tarefa '{}' não está aberta nem foi a última da sua etapa", excerpt(&id)))?;
        Ok(serde_json::json!({
            "id": id, "name": task.name, "description": task.description, "assignee": task.assignee,
            "taskDefinitionKey": task.activity_id, "formKey": task.form_key, "priority": task.priority,
            "dueDate": task.due, "createTime": task.created,
        }))
    }
}

impl<'a> Run<'a> {
    pub(crate) fn view<'v>(&'v mut self, path: &'v mut Path<'a>) -> Result<(View<'v, 'a>, &'v mut Budget), Failure> {
        let instance = self.state.tokens.instance_of(path.scope);
        let (model, context, task) = (self.model_of(instance)?, self.context, self.task);
        let (state, scratch) = (&mut self.state, &mut self.scratch);
        Ok((View { model, context, state, scratch, path, task, instance }, &mut self.budget))
    }

    pub(crate) fn set_variable(
        &mut self,
        path: &mut Path<'a>,
        name: &str,
        value: Value,
        reach: Reach,
    ) -> Result<(), Failure> {
        self.view(path).map(|(mut view, _)| view.set_variable(name, value, reach))
    }

    /// A copy of a variable, or null if there is none.
    pub(crate) fn copy_variable(&mut self, path: &mut Path<'a>, name: &str, reach: Reach) -> Result<Value, Failure> {
        let value = self.view(path)?.0.variable(name, reach).cloned().unwrap_or_default();
        self.spend(path.node, weigh(&value, usize::MAX).unwrap_or(usize::MAX))?;
        Ok(value)
    }

    /// Every stored variable that the path sees.
    pub(crate) fn copy_all_variables(&mut self, path: &Path<'a>) -> Result<Variables, Failure> {
        let all = merged([&path.locals].into_iter().chain(self.state.visible(path.scope)));
        self.spend(path.node, weight(&all)).map(|()| all)
    }

    pub(crate) fn evaluate(&mut self, path: &mut Path<'a>, expression: &Expression) -> Result<Value, Failure> {
        let node = path.node;
        self.evaluate_for(&node.id, path, expression)
    }

    /// What should be a list. Text names the variable that holds it.
    pub(crate) fn collection(&mut self, path: &mut Path<'a>, source: &Expression) -> Result<Value, Failure> {
        match self.evaluate(path, source)? {
            Value::String(name) => self.copy_variable(path, &name, Reach::Nearest),
            value => Ok(value),
        }
    }

    /// Evaluates on `path` an expression that belongs to another element, which a failure then names.
    pub(crate) fn evaluate_for(
        &mut self,
        element: &Arc<str>,
        path: &mut Path<'a>,
        expression: &impl Evaluable,
    ) -> Result<Value, Failure> {
        let (mut view, budget) = self.view(path)?;
        expression.evaluate(&mut view, budget).map_err(|error| {
            let cause = format!("{error} (expressão {})", excerpt(expression.source()));
            Failure { thrown: error.bpmn_error.map(Into::into), ..Failure::at(element, error.code, cause) }
        })
    }

    pub(crate) fn holds(
        &mut self,
        element: &Arc<str>,
        path: &mut Path<'a>,
        condition: &impl Evaluable,
    ) -> Result<bool, Failure> {
        match self.evaluate_for(element, path, condition)? {
            Value::Bool(truth) => Ok(truth),
            other => Err(Failure::not_boolean(element, condition.source(), &other)),
        }
    }

    /// For a condition that waits for something: a variable that has yet to be set makes it false.
    pub(crate) fn holds_so_far(
        &mut self,
        element: &Arc<str>,
        path: &mut Path<'a>,
        condition: &impl Evaluable,
    ) -> Result<bool, Failure> {
        match self.holds(element, path, condition) {
            Err(failure) if failure.code == "unknown_variable" => Ok(false),
            outcome => outcome,
        }
    }

    pub(crate) fn notify(&mut self, path: &mut Path<'a>, listeners: &[Action]) -> Result<(), Failure> {
        let node = path.node;
        listeners.iter().try_for_each(|listener| listener.run(self, &node.id, path))
    }

    /// Acts where a token rests, as if its path were moving.
    pub(crate) fn at_rest<T>(
        &mut self,
        id: TokenId,
        act: impl FnOnce(&mut Self, &mut Path<'a>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (node, scope) = (self.node_at(id)?, self.state.tokens.parent(id));
        let locals = self.state.tokens.get_mut(id).map(|token| std::mem::take(&mut token.locals));
        let mut path = Path { node, scope, locals: locals.unwrap_or_default() };
        let outcome = act(self, &mut path);
        if let Some(token) = self.state.tokens.get_mut(id) {
            token.locals = path.locals;
        }
        outcome
    }

    pub(crate) fn notify_task(&mut self, task: TokenId, listeners: &[Action]) -> Result<(), Failure> {
        if listeners.is_empty() {
            return Ok(());
        }
        self.task = task;
        self.at_rest(task, |run, path| run.notify(path, listeners))
    }

    /// Trimmed text. `None` if there is no expression, or if it gives null or a blank.
    pub(crate) fn text(&mut self, path: &mut Path<'a>, source: Option<&Expression>) -> Result<Option<String>, Failure> {
        let Some(expression) = source else { return Ok(None) };
        Ok(non_blank(&to_text(&self.evaluate(path, expression)?)).map(str::to_owned))
    }

    /// Text that `parse` gives a meaning to, or a cause for refusing.
    pub(crate) fn parsed<T>(
        &mut self,
        path: &mut Path<'a>,
        source: Option<&Expression>,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        let parsed = self.text(path, source)?.as_deref().map(parse).transpose();
        parsed.map_err(|cause| Failure::at(&path.node.id, "invalid_value", cause))
    }
}

/// Text that names something, and so cannot be cut short.
pub(crate) fn identifier(text: &str) -> Result<String, String> {
    if is_too_long(text) {
        return Err(format!("o valor '{}' passa de {MAX_NAME} caracteres", excerpt(text)));
    }
    Ok(text.to_owned())
}

pub(crate) fn variable_name(text: &str) -> Result<String, String> {
    check_name(text).map_err(|error| error.message).and_then(|()| identifier(text))
}

/// A number's text, without a fraction of zeros.
pub(crate) fn whole(text: &str) -> &str {
    let parts = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    parts.map_or(text, |(whole, _)| whole)
}

pub(crate) fn priority(text: &str) -> Result<i32, String> {
    whole(text).parse().map_err(|_| format!("a prioridade '{}' não é um número inteiro de 32 bits", excerpt(text)))
}
