//! The parsed form. Chains are lists rather than nested pairs, so their length costs no stack.

use serde_json::Value;

use crate::environment::{Fact, Reach};
use crate::functions::Function;
use crate::methods::Method;

#[derive(Debug)]
pub(crate) enum Node {
    Constant(Value),
    Variable(Box<str>),
    Fact(Fact),
    /// Literal text mixed with expressions.
    Text(Vec<Node>),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    Unary(Unary, Box<Node>),
    /// Applied from left to right: whatever binds tighter is already inside an operand.
    Chain(Box<Node>, Vec<(Binary, Node)>),
    /// `a ? b : c ? d : otherwise`
    Choice(Vec<(Node, Node)>, Box<Node>),
    Path(Box<Node>, Vec<Segment>),
    /// `execution.getVariable(name)` and its kin.
    Execution(VariableCall, Reach, Box<Node>),
    /// `var:name(variable, arguments...)`
    Function(&'static Function, Box<Node>, Vec<Node>),
}

#[derive(Debug)]
pub(crate) enum Segment {
    /// `.name` or `[key]`
    Member(Node),
    Call(&'static Method, Vec<Node>),
}

#[derive(Debug)]
pub(crate) enum VariableCall {
    Get,
    Has,
    Set(Box<Node>),
    Remove,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Unary {
    Negate,
    Not,
    Empty,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    /// `<`, `<=`, `>` or `>=`, as the orderings that it accepts.
    Compare(fn(std::cmp::Ordering) -> bool),
    Arithmetic(Arithmetic),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
