//! JUEL, the expression language of Flowable's models, over JSON values with decimal arithmetic.
//!
//! An [`Expression`] is parsed once and evaluated against an [`Environment`], within a [`Budget`].

mod ast;
mod coerce;
mod environment;
mod error;
mod eval;
mod functions;
mod lexer;
mod limits;
mod methods;
mod number;
mod operators;
mod parser;

use serde_json::Value;

pub use coerce::to_text;
pub use environment::{Environment, Fact, Reach};
pub use error::{Error, excerpt};
pub use limits::{Budget, check_name, weigh};

/// Text in which `${...}` and `#{...}` are evaluated.
#[derive(Debug)]
pub struct Expression {
    source: Box<str>,
    root: ast::Node,
    writes: bool,
}

impl Expression {
    /// Refuses bad syntax and every method or function that is not on the allow-list.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::compile(source, false)
    }

    /// For a task listener, where `task` is the task and not a variable.
    pub fn parse_with_task(source: &str) -> Result<Self, Error> {
        Self::compile(source, true)
    }

    fn compile(source: &str, has_task: bool) -> Result<Self, Error> {
        let (root, writes) = parser::parse(source, has_task)?;
        Ok(Self { source: source.into(), root, writes })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The value, when it is known without evaluating anything.
    pub fn constant(&self) -> Option<&Value> {
        match &self.root {
            ast::Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// A lone `${...}` keeps its type; mixed with text, the result is a string.
    pub fn evaluate(&self, environment: &mut dyn Environment, budget: &mut Budget) -> Result<Value, Error> {
        let access = if self.writes { eval::Access::Exclusive(environment) } else { eval::Access::Shared(environment) };
        eval::Evaluator { access, budget }.owned(&self.root)
    }
}
