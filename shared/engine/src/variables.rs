//! Where variables live, and how they are set. No lookup goes past the instance that it starts in.

use std::collections::BTreeMap;
use std::sync::Arc;

use esteira_expr::{check_name, excerpt, weigh};
use serde_json::Value;

use crate::run::Run;
use crate::tokens::{ROOT, Token};
use crate::{Failure, State, TokenId, Variables};

/// serde_json loads 128 levels, and the stored state wraps a variable in a few of its own.
const MAX_RECEIVED_DEPTH: usize = 100;

/// Refuses a value that, put in a list, would be too deep to load again.
pub(crate) fn storable(value: &Value) -> Result<(), esteira_expr::Error> {
    weigh(value, MAX_RECEIVED_DEPTH - 1).map(drop)
}

/// Refuses a variable that could be saved but not loaded again.
pub(crate) fn check(name: &str, value: &Value) -> Result<(), Failure> {
    let checked = check_name(name).and_then(|()| weigh(value, MAX_RECEIVED_DEPTH)).map(drop);
    checked.map_err(|error| Failure::new(error.code, format!("A variável '{}' foi recusada: {error}.", excerpt(name))))
}

pub(crate) fn weight(variables: &Variables) -> usize {
    variables.iter().map(|(name, value)| name.len() + weigh(value, usize::MAX).unwrap_or_default()).sum()
}

/// Of those with the same name, the first.
pub(crate) fn merged<'a>(sets: impl Iterator<Item = &'a Variables>) -> Variables {
    let mut all = Variables::new();
    for (name, value) in sets.flatten().filter(|(name, _)| !name.starts_with(HIDDEN)) {
        all.entry(name).or_insert_with(|| value.clone());
    }
    all
}

/// What a step knows of variables besides those that are stored.
#[derive(Default)]
pub(crate) struct Scratch {
    /// By instance.
    pub(crate) transient: BTreeMap<TokenId, Variables>,
    /// Some local variables are transient. They are kept with the others, each under its `hidden` name.
    pub(crate) has_hidden: bool,
    /// Noted only in models that listen for them.
    pub(crate) changes: Vec<Change>,
    pub(crate) written: Written,
    /// Of the listener that is running.
    pub(crate) event: Option<&'static str>,
}

/// By instance and name, what last set each of the instances' own variables in one step.
pub type Written = BTreeMap<(TokenId, String), Writer>;

#[derive(Debug, Clone, PartialEq)]
pub struct Writer {
    /// Absent at the start of a root.
    pub element: Option<Arc<str>>,
    /// The value was handed to the element, and not computed by it.
    pub received: bool,
}

const HIDDEN: char = '\0';

pub(crate) fn hidden(name: &str) -> String {
    format!("{HIDDEN}{name}")
}

pub(crate) fn drop_hidden(variables: &mut Variables) {
    variables.retain(|name, _| !name.starts_with(HIDDEN));
}

pub(crate) struct Change {
    pub(crate) instance: TokenId,
    pub(crate) name: String,
    pub(crate) kind: ChangeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Create,
    Update,
    Delete,
}

impl ChangeKind {
    pub(crate) fn of_setting(replaced: Option<&Value>) -> Self {
        if replaced.is_some() { Self::Update } else { Self::Create }
    }
}

impl State {
    /// The variables, from `token` outwards, that already have `name` or that keep all that is set below them;
    /// else the instance's.
    pub(crate) fn holder(&mut self, token: TokenId, name: &str) -> &mut Variables {
        let holder = self.holder_id(token, name);
        self.locals_of(holder)
    }

    pub(crate) fn locals_of(&mut self, token: TokenId) -> &mut Variables {
        self.tokens.get_mut(token).map_or(&mut self.variables, |token| &mut token.locals)
    }

    pub(crate) fn holder_id(&self, token: TokenId, name: &str) -> TokenId {
        let keeps = |token: &Token| match token.standing() {
            Some(standing) => standing.keeps_variables,
            None => token.kind.is_activity() && self.tokens.aggregates(token.parent),
        };
        let holder = self.tokens.scopes(token).find(|(_, token)| token.locals.contains_key(name) || keeps(token));
        holder.map_or_else(|| self.tokens.instance_of(token), |(id, _)| id)
    }

    /// The sets of variables that `token` sees, innermost first.
    pub fn visible(&self, token: TokenId) -> impl Iterator<Item = &Variables> {
        let own = (self.tokens.instance_of(token) == ROOT).then_some(&self.variables);
        self.tokens.scopes(token).map(|(_, scope)| &scope.locals).chain(own)
    }
}

impl Run<'_> {
    /// Stores variables that came from outside, as seen from `token`.
    pub(crate) fn receive(&mut self, token: TokenId, variables: Variables) -> Result<(), Failure> {
        variables.iter().try_for_each(|(name, value)| check(name, value))?;
        let (instance, is_watched) = (self.state.tokens.instance_of(token), self.model_at(token)?.watches_variables);
        let writer = Writer { element: self.state.tokens.get(token).map(|it| it.element.clone()), received: true };
        for name in variables.keys().filter(|name| self.state.holder_id(token, name) == instance) {
            self.scratch.written.insert((instance, name.clone()), writer.clone());
        }
        if self.state.variables.is_empty() && self.state.tokens.is_empty() && !is_watched {
            // A start: the map is taken whole.
            self.state.variables = variables;
            return Ok(());
        }
        for (name, value) in variables {
            let watched = is_watched.then(|| name.clone());
            let kind = ChangeKind::of_setting(self.state.holder(token, &name).insert(name, value).as_ref());
            self.scratch.changes.extend(watched.map(|name| Change { instance, name, kind }));
        }
        Ok(())
    }
}
