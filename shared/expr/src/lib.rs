//! JUEL, the expression language of Flowable's models, over JSON values with decimal arithmetic; and JavaScript.
//!
//! An [`Expression`] or a [`Script`] is parsed once and evaluated against an [`Environment`], within a [`Budget`].

mod ast;
mod coerce;
mod dates;
mod environment;
mod error;
mod eval;
mod functions;
mod lexer;
mod library;
mod limits;
mod members;
mod methods;
mod mutators;
pub mod number;
mod operators;
mod parser;
pub mod patterns;
mod reading;
mod script;

use serde_json::Value;

pub use coerce::to_text;
pub use environment::{Dialect, Environment, Fact, HostFunction, Reach, TaskChange};
pub use error::{Error, excerpt};
pub use library::listed;
pub use limits::{Budget, check_name, weigh};
pub use script::Script;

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
        Self::parse_in(source, Dialect::default())
    }

    pub fn parse_in(source: &str, dialect: Dialect) -> Result<Self, Error> {
        let mut root = parser::parse(source, dialect)?;
        let writes = reading::mark(&mut root);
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
