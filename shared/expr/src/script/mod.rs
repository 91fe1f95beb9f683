//! JavaScript, as in Flowable's script tasks and listeners.
//!
//! Each run gets a new interpreter on a thread of its own, which asks the caller's thread for whatever it needs of the
//! [`Environment`]. So the interpreter borrows nothing, and its stack is known whoever calls.

mod host;
mod interpreter;
mod meter;
mod threads;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::{Budget, Dialect, Environment, Error};
use interpreter::Job;

const MAX_SOURCE: usize = 64 << 10;
/// What starting an interpreter costs of the budget.
const START: usize = 5_000;
/// What java.js has.
const JAVA_METHODS: [&str; 10] =
    ["size", "get", "isEmpty", "equals", "equalsIgnoreCase", "contains", "containsKey", "keySet", "add", "put"];

#[derive(Debug)]
pub struct Script {
    source: Arc<str>,
    /// Every word of the source: the only variables that it can name as globals.
    words: BTreeSet<Box<str>>,
    dialect: Dialect,
    /// Only those that it calls are installed, so that a missing `item.size` is otherwise undefined.
    java_methods: Vec<&'static str>,
    stores_globals: bool,
}

impl Script {
    /// Refuses bad syntax, and runs nothing.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::parse_in(source, Dialect::default())
    }

    pub fn parse_in(source: &str, dialect: Dialect) -> Result<Self, Error> {
        if source.len() > MAX_SOURCE {
            return Err(Error::new("script_too_long", format!("o script passa de {} KB", MAX_SOURCE >> 10)));
        }
        let source = Arc::<str>::from(source);
        interpreter::check(source.clone())?;
        let words = source.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').map(Box::from).collect();
        let is_called =
            |name: &&str| source.split(&format!(".{name}")).skip(1).any(|it| it.trim_start().starts_with('('));
        let java_methods = JAVA_METHODS.into_iter().filter(is_called).collect();
        Ok(Self { source, words, java_methods, dialect, stores_globals: false })
    }

    /// Flowable's `autoStoreVariables`: the globals that the script assigns become variables.
    pub fn storing_globals(self, stores_globals: bool) -> Self {
        Self { stores_globals, ..self }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The value of the last expression. A thrown `BpmnError` is an error with [`Error::bpmn_error`] set.
    pub fn evaluate(&self, environment: &mut dyn Environment, budget: &mut Budget) -> Result<Value, Error> {
        budget.spend(START + self.source.len())?;
        let job = Job {
            source: self.source.clone(),
            setting: host::setting(self, environment, budget),
            needs_dates: self.words.contains("Date"),
            needs_java: !self.java_methods.is_empty(),
        };
        let result = interpreter::run(job, budget, |request, budget| host::answer(request, environment, budget))?;
        host::value_of(&result, budget)
    }
}
