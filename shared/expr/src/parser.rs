//! JUEL's grammar, by precedence climbing.

use std::cmp::Ordering;

use crate::ast::{Arithmetic, Binary, Node, Segment, Unary, VariableCall};
use crate::environment::{Fact, Reach};
use crate::error::{Error, excerpt};
use crate::functions::Function;
use crate::lexer::{self, Token};
use crate::limits::{MAX_NESTING, MAX_SOURCE};
use crate::methods::Method;

/// The tree, and whether evaluating it can change a variable.
pub(crate) fn parse(source: &str, has_task: bool) -> Result<(Node, bool), Error> {
    let mut parts = Vec::new();
    let mut writes = false;
    let mut rest = source;
    while let Some(start) = opening(rest) {
        if source.len() > MAX_SOURCE {
            return Err(Error::new("expression_too_long", format!("a expressão passa de {} KB", MAX_SOURCE >> 10)));
        }
        let (text, opener) = (&rest[..start], &rest[start..start + 2]);
        rest = &rest[start + 2..];
        if let Some(text) = text.strip_suffix('\\') {
            parts.push(Node::Constant([text, opener].concat().into()));
            continue;
        }
        if !text.is_empty() {
            parts.push(Node::Constant(text.into()));
        }
        let mut tokens = lexer::tokens(&mut rest)?;
        tokens.reverse();
        let mut parser = Parser { tokens, depth: 0, writes, has_task };
        parts.push(parser.enclosed("}")?);
        writes = parser.writes;
    }
    if !rest.is_empty() || parts.is_empty() {
        parts.push(Node::Constant(rest.into()));
    }
    Ok((<[Node; 1]>::try_from(parts).map_or_else(Node::Text, |[only]| only), writes))
}

fn opening(text: &str) -> Option<usize> {
    text.as_bytes().windows(2).position(|pair| matches!(pair, b"${" | b"#{"))
}

struct Parser<'a> {
    /// Reversed: the next token is the last.
    tokens: Vec<Token<'a>>,
    depth: usize,
    writes: bool,
    has_task: bool,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, symbol: &'static str) -> bool {
        self.tokens.pop_if(|token| *token == Token::Symbol(symbol)).is_some()
    }

    fn expect(&mut self, symbol: &'static str) -> Result<(), Error> {
        if self.eat(symbol) { Ok(()) } else { Err(unexpected(self.tokens.pop(), &format!("'{symbol}'"))) }
    }

    fn name(&mut self) -> Result<&'a str, Error> {
        match self.tokens.pop() {
            Some(Token::Name(name)) => Ok(name),
            other => Err(unexpected(other, "um nome")),
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Node, Error>) -> Result<Node, Error> {
        if self.depth > MAX_NESTING {
            return Err(Error::new("expression_too_deep", format!("a expressão tem mais de {MAX_NESTING} níveis")));
        }
        self.depth += 1;
        let node = parse(self);
        self.depth -= 1;
        node
    }

    fn expression(&mut self) -> Result<Node, Error> {
        self.nested(Self::choice)
    }

    fn enclosed(&mut self, closer: &'static str) -> Result<Node, Error> {
        let node = self.expression()?;
        self.expect(closer)?;
        Ok(node)
    }

    fn separated<T>(&mut self, closer: &'static str, item: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn choice(&mut self) -> Result<Node, Error> {
        let mut arms = Vec::new();
        let mut last = self.chain(0)?;
        while self.eat("?") {
            arms.push((last, self.enclosed(":")?));
            last = self.chain(0)?;
        }
        Ok(if arms.is_empty() { last } else { Node::Choice(arms, last.into()) })
    }

    fn chain(&mut self, weakest: u8) -> Result<Node, Error> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some((operator, strength)) = self.tokens.last().and_then(binary)
            && strength >= weakest
        {
            self.tokens.pop();
            rest.push((operator, self.chain(strength + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(first.into(), rest) })
    }

    fn unary(&mut self) -> Result<Node, Error> {
        for (symbol, operator) in [("-", Unary::Negate), ("!", Unary::Not), ("empty", Unary::Empty)] {
            if self.eat(symbol) {
                return Ok(Node::Unary(operator, self.nested(Self::unary)?.into()));
            }
        }
        self.path()
    }

    fn path(&mut self) -> Result<Node, Error> {
        let base = self.primary()?;
        let mut segments = Vec::new();
        while let Some(segment) = self.segment()? {
            segments.push(segment);
        }
        Ok(if segments.is_empty() { base } else { Node::Path(base.into(), segments) })
    }

    fn segment(&mut self) -> Result<Option<Segment>, Error> {
        if self.eat("[") {
            return Ok(Some(Segment::Member(self.enclosed("]")?)));
        }
        if !self.eat(".") {
            return Ok(None);
        }
        let name = self.name()?;
        Ok(Some(match self.arguments()? {
            Some(arguments) => Segment::Call(Method::find(name, arguments.len())?, arguments),
            None => Segment::Member(Node::Constant(name.into())),
        }))
    }

    fn arguments(&mut self) -> Result<Option<Vec<Node>>, Error> {
        self.eat("(").then(|| self.separated(")", Self::expression)).transpose()
    }

    fn primary(&mut self) -> Result<Node, Error> {
        match self.tokens.pop() {
            Some(Token::Literal(value)) => Ok(Node::Constant(value)),
            Some(Token::Name("execution")) => self.object("execution"),
            Some(Token::Name("task")) if self.has_task => self.object("task"),
            Some(Token::Name("authenticatedUserId")) => Ok(Node::Fact(Fact::UserId)),
            Some(Token::Name(name)) => self.variable(name),
            Some(Token::Symbol("(")) => self.enclosed(")"),
            Some(Token::Symbol("[")) => self.separated("]", Self::expression).map(Node::List),
            Some(Token::Symbol("{")) => {
                self.separated("}", |parser| Ok((parser.enclosed(":")?, parser.expression()?))).map(Node::Map)
            }
            other => Err(unexpected(other, "um valor")),
        }
    }

    fn variable(&mut self, name: &str) -> Result<Node, Error> {
        let is_library = matches!(name, "var" | "vars" | "variables");
        let local = match self.tokens.as_slice() {
            [.., Token::Symbol("(")] => return Err(unknown_function(name)),
            [.., Token::Symbol("("), Token::Name(local), Token::Symbol(":")] => *local,
            // `var:gt(...)`, whose second half was read as an operator.
            [.., Token::Symbol("("), Token::Symbol(local), Token::Symbol(":")] if is_library => *local,
            _ => return Ok(Node::Variable(name.into())),
        };
        self.tokens.truncate(self.tokens.len() - 3);
        let unknown = || unknown_function(&format!("{name}:{local}"));
        let mut arguments = self.separated(")", Self::expression)?.into_iter();
        if (name, local, arguments.len()) == ("date", "format", 1) {
            // It gives a date's ISO 8601 text, which is how dates are already held.
            return Ok(Node::Text(arguments.collect()));
        }
        let variable = match arguments.next().filter(|_| is_library).ok_or_else(unknown)? {
            // A bare name is not evaluated, so the variable need not exist.
            Node::Variable(name) => Node::Constant(String::from(name).into()),
            other => other,
        };
        let function = Function::find(local, arguments.len()).ok_or_else(unknown)?;
        Ok(Node::Function(function, variable.into(), arguments.collect()))
    }

    /// `execution` and `task` are not values: each of their members is resolved here.
    fn object(&mut self, object: &str) -> Result<Node, Error> {
        self.expect(".")?;
        let member = self.name()?;
        let arguments = self.arguments()?;
        if let Some(fact) = fact(object, member, arguments.as_deref()) {
            return Ok(Node::Fact(fact));
        }
        let (method, reach) = member
            .strip_suffix("Local")
            .filter(|_| object == "execution")
            .map_or((member, Reach::Nearest), |it| (it, Reach::Local));
        let mut arguments = arguments.into_iter().flatten().map(Box::new);
        let (call, name) = match (method, arguments.next(), arguments.next(), arguments.next()) {
            ("getVariable", Some(name), None, None) => (VariableCall::Get, name),
            ("hasVariable", Some(name), None, None) => (VariableCall::Has, name),
            ("removeVariable", Some(name), None, None) => (VariableCall::Remove, name),
            ("setVariable", Some(name), Some(value), None) => (VariableCall::Set(value), name),
            _ => {
                let member = excerpt(member);
                return Err(Error::unsupported(format!("'{object}.{member}' não é suportado nessa forma")));
            }
        };
        self.writes |= matches!(call, VariableCall::Set(_) | VariableCall::Remove);
        Ok(Node::Execution(call, reach, name))
    }
}

fn unknown_function(name: &str) -> Error {
    Error::unsupported(format!("a função '{}' não é suportada, ou não com esses argumentos", excerpt(name)))
}

/// A property of `execution` or `task`, by its name or by its getter's.
fn fact(object: &str, member: &str, arguments: Option<&[Node]>) -> Option<Fact> {
    let property = match arguments {
        None => member.to_owned(),
        Some([]) => {
            let (initial, rest) = member.strip_prefix("get")?.split_at_checked(1)?;
            initial.to_ascii_lowercase() + rest
        }
        Some(_) => return None,
    };
    match (object, property.as_str()) {
        (_, "processInstanceId") | ("execution", "rootProcessInstanceId") => Some(Fact::InstanceId),
        ("execution", "processInstanceBusinessKey") => Some(Fact::BusinessKey),
        ("execution", "processDefinitionKey") => Some(Fact::DefinitionKey),
        ("execution", "currentActivityId" | "activityId") | ("task", "taskDefinitionKey") => Some(Fact::ActivityId),
        ("execution", "currentActivityName") => Some(Fact::ActivityName),
        ("task", "name") => Some(Fact::TaskName),
        ("task", "assignee") => Some(Fact::TaskAssignee),
        _ => None,
    }
}

/// The operator and how tightly it binds.
fn binary(token: &Token) -> Option<(Binary, u8)> {
    let Token::Symbol(symbol) = token else { return None };
    Some(match *symbol {
        "||" => (Binary::Or, 0),
        "&&" => (Binary::And, 1),
        "==" => (Binary::Equal, 2),
        "!=" => (Binary::NotEqual, 2),
        "<" => (Binary::Compare(Ordering::is_lt), 3),
        "<=" => (Binary::Compare(Ordering::is_le), 3),
        ">" => (Binary::Compare(Ordering::is_gt), 3),
        ">=" => (Binary::Compare(Ordering::is_ge), 3),
        "+" => (Binary::Arithmetic(Arithmetic::Add), 4),
        "-" => (Binary::Arithmetic(Arithmetic::Subtract), 4),
        "*" => (Binary::Arithmetic(Arithmetic::Multiply), 5),
        "/" => (Binary::Arithmetic(Arithmetic::Divide), 5),
        "%" => (Binary::Arithmetic(Arithmetic::Remainder), 5),
        _ => return None,
    })
}

fn unexpected(found: Option<Token>, wanted: &str) -> Error {
    let found = match found {
        Some(Token::Literal(value)) => value.to_string(),
        Some(Token::Name(text) | Token::Symbol(text)) => format!("'{text}'"),
        None => "o fim da expressão".to_owned(),
    };
    Error::syntax(format!("esperava {wanted}, mas encontrou {}", excerpt(&found)))
}
