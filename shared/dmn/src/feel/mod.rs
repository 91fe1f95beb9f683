//! FEEL, the expression language of DMN, with decimal arithmetic and every step charged to a budget.
//!
//! In FEEL whatever goes wrong is null, so `None` here means null. Only a limit stops an evaluation.

pub(crate) mod ast;
mod builtins;
mod eval;
mod json;
mod lexer;
mod names;
pub(crate) mod operators;
mod parser;
mod temporal;
pub(crate) mod types;
pub(crate) mod value;

pub(crate) use names::Names;
pub(crate) use parser::Parser;
