//! Variables as a path sees them, and expressions evaluated there.

use std::sync::Arc;

use esteira_expr::{Environment, Expression, Fact, Reach, check_name, excerpt, to_text, weigh};
use serde_json::Value;

use crate::model::Model;
use crate::run::{Path, Run};
use crate::state::State;
use crate::tokens::Token;
use crate::xml::non_blank;
use crate::{Context, Failure, MAX_NAME, TokenId, Variables, is_too_long};

/// serde_json loads 128 levels, and the stored state wraps a variable in a few of its own.
const MAX_RECEIVED_DEPTH: usize = 100;

/// Refuses a value that, put in a list, would be too deep to load again.
pub(crate) fn storable(value: &Value) -> Result<(), esteira_expr::Error> {
    weigh(value, MAX_RECEIVED_DEPTH - 1).map(drop)
}

impl State {
    /// The variables, from `token` outwards, that already have `name` or that keep all that is set below them;
    /// else the instance's.
    pub(crate) fn holder(&mut self, token: TokenId, name: &str) -> &mut Variables {
        let keeps = |token: &Token| token.kind.is_activity() && self.tokens.aggregates(token.parent);
        let holder = self.tokens.lineage(token).find(|(_, token)| token.locals.contains_key(name) || keeps(token));
        let holder = holder.map(|(id, _)| id);
        holder.and_then(|id| self.tokens.get_mut(id)).map_or(&mut self.variables, |token| &mut token.locals)
    }
}

struct View<'v, 'a> {
    model: &'a Model,
    context: &'a Context<'a>,
    state: &'v mut State,
    path: &'v mut Path<'a>,
    task: TokenId,
}

impl View<'_, '_> {
    fn holder(&mut self, name: &str, reach: Reach) -> &mut Variables {
        if reach == Reach::Local || self.path.locals.contains_key(name) || self.state.tokens.aggregates(self.path.scope)
        {
            return &mut self.path.locals;
        }
        self.state.holder(self.path.scope, name)
    }
}

impl Environment for View<'_, '_> {
    fn variable(&self, name: &str, reach: Reach) -> Option<&Value> {
        let local = self.path.locals.get(name);
        if local.is_some() || reach == Reach::Local {
            return local;
        }
        let mut scopes = self.state.tokens.lineage(self.path.scope);
        scopes.find_map(|(_, scope)| scope.locals.get(name)).or_else(|| self.state.variables.get(name))
    }

    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) {
        self.holder(name, reach).insert(name.to_owned(), value);
    }

    fn remove_variable(&mut self, name: &str, reach: Reach) {
        self.holder(name, reach).remove(name);
    }

    fn fact(&self, fact: Fact) -> Option<&str> {
        match fact {
            Fact::InstanceId => Some(self.context.instance_id),
            Fact::BusinessKey => self.context.business_key,
            Fact::DefinitionKey => Some(self.model.key()),
            Fact::ActivityId => Some(&self.path.node.id),
            Fact::ActivityName => self.path.node.name.as_deref(),
            Fact::TaskName => self.state.task(self.task)?.name.as_deref(),
            Fact::TaskAssignee => self.state.task(self.task)?.assignee.as_deref(),
            Fact::UserId => self.context.user_id,
        }
    }

    fn now(&self) -> jiff::Timestamp {
        self.context.now
    }

    fn zone(&self) -> &jiff::tz::TimeZone {
        self.context.zone
    }
}

impl<'a> Run<'a> {
    /// Stores variables that came from outside, as seen from `token`.
    pub(crate) fn receive(&mut self, token: TokenId, variables: Variables) -> Result<(), Failure> {
        for (name, value) in &variables {
            check_name(name).and_then(|()| weigh(value, MAX_RECEIVED_DEPTH)).map_err(|error| {
                Failure::new(error.code, format!("A variável '{}' foi recusada: {error}.", excerpt(name)))
            })?;
        }
        if self.state.variables.is_empty() && self.state.tokens.is_empty() {
            // A start: the map is taken whole.
            self.state.variables = variables;
            return Ok(());
        }
        for (name, value) in variables {
            self.state.holder(token, &name).insert(name, value);
        }
        Ok(())
    }

    fn view<'v>(&'v mut self, path: &'v mut Path<'a>) -> (View<'v, 'a>, &'v mut esteira_expr::Budget) {
        (
            View { model: self.model, context: self.context, state: &mut self.state, path, task: self.task },
            &mut self.budget,
        )
    }

    pub(crate) fn set_variable(&mut self, path: &mut Path<'a>, name: &str, value: Value, reach: Reach) {
        self.view(path).0.set_variable(name, value, reach);
    }

    /// A copy of a variable, or null if there is none.
    pub(crate) fn copy_variable(&mut self, path: &mut Path<'a>, name: &str) -> Result<Value, Failure> {
        let value = self.view(path).0.variable(name, Reach::Nearest).cloned().unwrap_or_default();
        self.spend(path.node, weigh(&value, usize::MAX).unwrap_or(usize::MAX))?;
        Ok(value)
    }

    pub(crate) fn evaluate(&mut self, path: &mut Path<'a>, expression: &Expression) -> Result<Value, Failure> {
        let node = path.node;
        self.evaluate_for(&node.id, path, expression)
    }

    /// Evaluates on `path` an expression that belongs to another element, which a failure then names.
    pub(crate) fn evaluate_for(
        &mut self,
        element: &Arc<str>,
        path: &mut Path<'a>,
        expression: &Expression,
    ) -> Result<Value, Failure> {
        let (mut view, budget) = self.view(path);
        expression.evaluate(&mut view, budget).map_err(|error| {
            Failure::at(element, error.code, format!("{error} (expressão {})", excerpt(expression.source())))
        })
    }

    pub(crate) fn holds(
        &mut self,
        element: &Arc<str>,
        path: &mut Path<'a>,
        condition: &Expression,
    ) -> Result<bool, Failure> {
        match self.evaluate_for(element, path, condition)? {
            Value::Bool(truth) => Ok(truth),
            other => {
                let (source, result) = (excerpt(condition.source()), other.to_string());
                let cause = format!("a condição {source} resultou em {}, e não em true ou false", excerpt(&result));
                Err(Failure::at(element, "condition_not_boolean", cause))
            }
        }
    }

    pub(crate) fn notify(&mut self, path: &mut Path<'a>, listeners: &[Expression]) -> Result<(), Failure> {
        listeners.iter().try_for_each(|listener| self.evaluate(path, listener).map(drop))
    }

    /// Runs listeners where an open task rests, as if its path were moving.
    pub(crate) fn notify_task(&mut self, task: TokenId, listeners: &[Expression]) -> Result<(), Failure> {
        let Some(token) = self.state.tokens.get_mut(task).filter(|_| !listeners.is_empty()) else { return Ok(()) };
        let node = self.model.node(&token.element)?;
        let mut path = Path { node, scope: token.parent, locals: std::mem::take(&mut token.locals) };
        self.task = task;
        self.notify(&mut path, listeners)?;
        if let Some(token) = self.state.tokens.get_mut(task) {
            token.locals = path.locals;
        }
        Ok(())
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

/// A number's text, without a fraction of zeros.
pub(crate) fn whole(text: &str) -> &str {
    let parts = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    parts.map_or(text, |(whole, _)| whole)
}

pub(crate) fn priority(text: &str) -> Result<i32, String> {
    whole(text).parse().map_err(|_| format!("a prioridade '{}' não é um número inteiro de 32 bits", excerpt(text)))
}
