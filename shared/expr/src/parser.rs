//! JUEL's grammar, by precedence climbing.

use std::cmp::Ordering;

use crate::ast::{Arithmetic, Binary, Mutation, Node, Segment, Unary};
use crate::environment::{Dialect, Fact, Reach};
use crate::error::{Error, excerpt};
use crate::functions::Function;
use crate::lexer::{self, Token};
use crate::library::Library;
use crate::limits::{MAX_NESTING, MAX_SOURCE};
use crate::members::{self, Member, Verb};
use crate::methods::Method;
use crate::mutators::Mutator;

pub(crate) fn parse(source: &str, dialect: Dialect) -> Result<Node, Error> {
    let mut parts = Vec::new();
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
        let mut parser = Parser { tokens, depth: 0, dialect };
        parts.push(parser.enclosed("}")?);
    }
    if !rest.is_empty() || parts.is_empty() {
        parts.push(Node::Constant(rest.into()));
    }
    Ok(<[Node; 1]>::try_from(parts).map_or_else(Node::Text, |[only]| only))
}

fn opening(text: &str) -> Option<usize> {
    text.as_bytes().windows(2).position(|pair| matches!(pair, b"${" | b"#{"))
}

struct Parser<'a> {
    /// Reversed: the next token is the last.
    tokens: Vec<Token<'a>>,
    depth: usize,
    dialect: Dialect,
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
        let mut base = self.primary()?;
        let mut segments = Vec::new();
        loop {
            if self.eat("[") {
                segments.push(Segment::Member(self.enclosed("]")?));
                continue;
            }
            if !self.eat(".") {
                return Ok(if segments.is_empty() { base } else { Node::Path(base.into(), segments) });
            }
            let name = self.name()?;
            let Some(arguments) = self.arguments()? else {
                segments.push(Segment::Member(Node::Constant(name.into())));
                continue;
            };
            if let Some(mutator) = Mutator::find(name, arguments.len()) {
                let (variable, members) = place(base, std::mem::take(&mut segments)).ok_or_else(|| {
                    Error::unsupported(format!("'{name}' só pode alterar uma variável ou um membro dela"))
                })?;
                base = Node::Mutation(Mutation { variable, members, mutator, arguments }.into());
            } else {
                segments.push(Segment::Call(Method::find(name, arguments.len())?, arguments));
            }
        }
    }

    fn arguments(&mut self) -> Result<Option<Vec<Node>>, Error> {
        self.eat("(").then(|| self.separated(")", Self::expression)).transpose()
    }

    fn primary(&mut self) -> Result<Node, Error> {
        match self.tokens.pop() {
            Some(Token::Literal(value)) => Ok(Node::Constant(value)),
            Some(Token::Name(name)) if self.is_object(name) => self.object(name),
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
        let name = format!("{name}:{local}");
        let unknown = || unknown_function(&name);
        let arguments = self.separated(")", Self::expression)?;
        if let Some(function) = Library::find(&name, arguments.len()) {
            return Ok(Node::Library(function, arguments));
        }
        let mut offered = self.dialect.functions.iter();
        if let Some(function) = offered.find(|it| it.name == name && it.arguments.contains(&arguments.len())) {
            return Ok(Node::Host(function.name, arguments));
        }
        let mut arguments = arguments.into_iter();
        let variable = match arguments.next().filter(|_| is_library).ok_or_else(unknown)? {
            // A bare name is not evaluated, so the variable need not exist.
            Node::Variable(name) => Node::Constant(String::from(name).into()),
            other => other,
        };
        let function = Function::find(local, arguments.len()).ok_or_else(unknown)?;
        Ok(Node::Function(function, variable.into(), arguments.collect()))
    }

    /// `task` is also the prefix of a function.
    fn is_object(&self, name: &str) -> bool {
        self.dialect.objects().any(|it| it == name)
            && (name != "task" || self.tokens.last() != Some(&Token::Symbol(":")))
    }

    /// `execution` and its like are not values: each of their members is resolved here.
    fn object(&mut self, object: &str) -> Result<Node, Error> {
        self.expect(".")?;
        let member = self.name()?;
        let arguments = self.arguments()?;
        Ok(match members::find(object, member, arguments.as_ref().map(Vec::len))? {
            Member::Fact(fact) => Node::Fact(fact),
            Member::Variable(verb, reach) => Node::Execution(verb, reach, arguments.unwrap_or_default()),
            Member::Task(change) => Node::TaskChange(change, arguments.unwrap_or_default()),
            Member::Execution => self.object("execution")?,
        })
    }
}

/// The name of the variable that a path starts at and the keys that follow, if the path is no more than that.
fn place(base: Node, segments: Vec<Segment>) -> Option<(Node, Vec<Node>)> {
    let variable = match base {
        Node::Variable(name) => Node::Constant(String::from(name).into()),
        Node::Execution(Verb::Get, Reach::Nearest, mut arguments) => arguments.pop()?,
        _ => return None,
    };
    let key = |segment| match segment {
        Segment::Member(key) => Some(key),
        Segment::Call(method, mut arguments) => arguments.pop().filter(|_| matches!(method.name, "get" | "path")),
    };
    Some((variable, segments.into_iter().map(key).collect::<Option<_>>()?))
}

fn unknown_function(name: &str) -> Error {
    Error::unsupported(format!("a função '{}' não é suportada, ou não com esses argumentos", excerpt(name)))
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
