//! The parsed form, which DMN's boxed expressions also compile to. Chains are lists, so their length costs no stack.

use std::cmp::Ordering;
use std::sync::Arc;

use super::types::Type;
use super::value::{Name, Value};
use crate::table::Table;

#[derive(Debug)]
pub(crate) enum Node {
    Constant(Value),
    Name(Name),
    List(Vec<Node>),
    /// Each entry sees those before it. With a result, that is the value instead of the context.
    Context(Vec<(Name, Node)>, Option<Box<Node>>),
    Interval(Box<[(Node, bool); 2]>),
    /// `< 10`
    Comparison(Comparison, Box<Node>),
    Negation(Box<Node>),
    Chain(Box<Node>, Vec<Step>),
    /// The conditions with their results, and what is left.
    If(Vec<(Node, Node)>, Box<Node>),
    Loop(Quantifier, Vec<Iteration>, Box<Node>),
    Function(Arc<Lambda>),
    /// Null unless the value is of the type.
    Typed(Type, Box<Node>),
    Table(Box<Table>),
    Juel(esteira_expr::Expression),
    /// The decision service at this position of the model, on the arguments in scope.
    Service(usize),
}

/// Applied to the value so far.
#[derive(Debug)]
pub(crate) enum Step {
    Or(Node),
    And(Node),
    Compare(Comparison, Node),
    Arithmetic(Arithmetic, Node),
    Between(Node, Node),
    In(Tests),
    InstanceOf(Type),
    Member(Name),
    Filter(Node),
    /// The arguments are all named, or none is.
    Call(Vec<(Option<Name>, Node)>),
}

/// Unary tests, of which one must pass, or none if they are negated. `-` is the negation of none.
#[derive(Debug)]
pub(crate) struct Tests {
    pub(crate) is_negated: bool,
    pub(crate) options: Vec<Test>,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub(crate) node: Node,
    /// It mentions `?`, so it is a condition rather than something to compare with.
    pub(crate) is_condition: bool,
    /// Its cell mentions the input by a name, so a boolean is a verdict even where the input is one.
    pub(crate) names_input: bool,
}

impl From<Node> for Test {
    fn from(node: Node) -> Self {
        Self { node, is_condition: false, names_input: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(crate) const SYMBOLS: [(&str, Self); 6] = [
        ("=", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        ("<=", Self::LessOrEqual),
        (">", Self::Greater),
        (">=", Self::GreaterOrEqual),
    ];

    pub(crate) fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Quantifier {
    For,
    Some,
    Every,
}

/// `name in source`, or `name in source..end`
#[derive(Debug)]
pub(crate) struct Iteration {
    pub(crate) name: Name,
    pub(crate) source: Node,
    pub(crate) end: Option<Node>,
}

#[derive(Debug)]
pub(crate) struct Lambda {
    pub(crate) parameters: Vec<(Name, Type)>,
    pub(crate) body: Node,
    /// The names in the body: all that it needs to keep of the scope around it.
    pub(crate) mentions: Vec<Name>,
}
