//! The parsed form. Chains are lists rather than nested pairs, so their length costs no stack.

use serde_json::Value;

use crate::environment::{Fact, Reach, TaskChange};
use crate::functions::Function;
use crate::library::Library;
use crate::members::Verb;
use crate::methods::Method;
use crate::mutators::Mutator;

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
    Execution(Verb, Reach, Vec<Node>),
    /// `var:name(variable, arguments...)`
    Function(&'static Function, Box<Node>, Vec<Node>),
    Library(&'static Library, Vec<Node>),
    /// A function that the environment answers.
    Host(&'static str, Vec<Node>),
    Mutation(Box<Mutation>),
    /// `task.setAssignee(value)` and its kin.
    TaskChange(TaskChange, Vec<Node>),
    /// A part that only reads, in an expression that writes.
    Reading(Box<Node>),
}

/// `variable.members.mutator(arguments)`
#[derive(Debug)]
pub(crate) struct Mutation {
    /// Gives the variable's name.
    pub(crate) variable: Node,
    pub(crate) members: Vec<Node>,
    pub(crate) mutator: Mutator,
    pub(crate) arguments: Vec<Node>,
}

#[derive(Debug)]
pub(crate) enum Segment {
    /// `.name` or `[key]`
    Member(Node),
    Call(&'static Method, Vec<Node>),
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
