//! FEEL's grammar, by precedence climbing.

use std::collections::BTreeSet;

use esteira_expr::excerpt;

use super::ast::{Arithmetic, Comparison, Iteration, Lambda, Node, Quantifier, Step, Test, Tests};
use super::builtins::Builtin;
use super::lexer::{self, Kind, Token};
use super::names::{self, KEYWORDS, Names};
use super::types::Type;
use super::value::{Name, Value};
use super::{operators, temporal};

const MAX_SOURCE: usize = 16 << 10;
const MAX_NESTING: usize = 64;

/// How tightly operators bind.
const OR: u8 = 0;
const AND: u8 = 1;
const COMPARISON: u8 = 2;
const SUM: u8 = 3;
const PRODUCT: u8 = 4;
const POWER: u8 = 5;
const INSTANCE: u8 = 6;
const PATH: u8 = 7;

/// The cause, worded for the modeller.
type Parsed<T> = Result<T, String>;

pub(crate) struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    names: &'a mut Names,
    /// Every name that was read, in order.
    pub(crate) mentions: Vec<Name>,
    /// What is called, but is neither built in nor declared.
    pub(crate) unknown_functions: Vec<Name>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(source: &'a str, names: &'a mut Names) -> Parsed<Self> {
        if source.len() > MAX_SOURCE {
            return Err(format!("a expressão passa de {} KB", MAX_SOURCE >> 10));
        }
        let tokens = lexer::tokens(source)?;
        Ok(Self { source, tokens, next: 0, depth: 0, names, mentions: Vec::new(), unknown_functions: Vec::new() })
    }

    pub(crate) fn whole_expression(&mut self) -> Parsed<Node> {
        let node = self.expression()?;
        self.end().map(|()| node)
    }

    pub(crate) fn whole_tests(&mut self) -> Parsed<Tests> {
        if matches!(self.tokens.as_slice(), [] | [Token { text: "-", .. }]) {
            return Ok(Tests { is_negated: true, options: Vec::new() });
        }
        if self.eat("not") && self.eat("(") {
            let options = self.separated(")", Self::test)?;
            if self.end().is_ok() {
                return Ok(Tests { is_negated: true, options });
            }
        }
        self.next = 0;
        let options = self.series(Self::test)?;
        self.end().map(|()| Tests { is_negated: false, options })
    }

    fn end(&self) -> Parsed<()> {
        if self.next < self.tokens.len() { Err(self.unexpected("o fim da expressão")) } else { Ok(()) }
    }

    /// The text of a token ahead, or nothing at the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.text)
    }

    fn rest(&self) -> &[Token<'a>] {
        self.tokens.get(self.next..).unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("'{text}'"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.peek(0) {
            "" => format!("esperava {wanted}, mas a expressão terminou"),
            found => format!("esperava {wanted}, mas encontrou '{}'", excerpt(found)),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(format!("a expressão tem mais de {MAX_NESTING} níveis"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn series<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn separated<T>(&mut self, closer: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat(closer) {
            return Ok(Vec::new());
        }
        let items = self.series(item)?;
        self.expect(closer).map(|()| items)
    }

    fn expression(&mut self) -> Parsed<Node> {
        self.chain(OR)
    }

    fn before(&mut self, closer: &str) -> Parsed<Node> {
        let node = self.expression()?;
        self.expect(closer).map(|()| node)
    }

    fn chain(&mut self, weakest: u8) -> Parsed<Node> {
        self.nested(|parser| {
            let first = parser.primary()?;
            let mut steps = Vec::new();
            while let Some(strength) = parser.strength().filter(|strength| *strength >= weakest) {
                steps.push(parser.step(strength)?);
            }
            Ok(if steps.is_empty() { first } else { Node::Chain(first.into(), steps) })
        })
    }

    fn strength(&self) -> Option<u8> {
        Some(match self.peek(0) {
            "or" => OR,
            "and" => AND,
            "=" | "!=" | "<" | "<=" | ">" | ">=" | "between" | "in" => COMPARISON,
            "+" | "-" => SUM,
            "*" | "/" => PRODUCT,
            "**" => POWER,
            "instance" => INSTANCE,
            // The end of `[1..5[`, as no index starts like this.
            "[" if ["", ",", ")", "]", "}", ".", "=", "!="].contains(&self.peek(1)) => return None,
            "[" if KEYWORDS.contains(&self.peek(1)) => return None,
            "." | "[" | "(" => PATH,
            _ => return None,
        })
    }

    fn comparison(&mut self) -> Option<Comparison> {
        Comparison::SYMBOLS.into_iter().find(|(symbol, _)| self.eat(symbol)).map(|(_, comparison)| comparison)
    }

    fn step(&mut self, strength: u8) -> Parsed<Step> {
        if let Some(comparison) = self.comparison() {
            // FEEL's grammar would take `a == b` for a comparison with the range `= b`, which is never true.
            if self.peek(0) == "=" {
                return Err("em FEEL a igualdade se escreve com um só '='".to_owned());
            }
            return self.chain(SUM).map(|right| Step::Compare(comparison, right));
        }
        let operator = self.peek(0);
        self.next += 1;
        let operator = match operator {
            "or" => return self.chain(AND).map(Step::Or),
            "and" => return self.chain(COMPARISON).map(Step::And),
            "between" => return self.between(),
            "in" => return self.tests_after_in().map(|options| Step::In(Tests { is_negated: false, options })),
            "instance" => return self.expect("of").and_then(|()| self.kind()).map(Step::InstanceOf),
            "." => return self.name().map(Step::Member),
            "[" => return self.before("]").map(Step::Filter),
            "(" => return self.separated(")", Self::argument).map(Step::Call),
            "+" => Arithmetic::Add,
            "-" => Arithmetic::Subtract,
            "*" => Arithmetic::Multiply,
            "/" => Arithmetic::Divide,
            _ => Arithmetic::Power,
        };
        self.chain(strength + 1).map(|right| Step::Arithmetic(operator, right))
    }

    fn between(&mut self) -> Parsed<Step> {
        let low = self.chain(SUM)?;
        self.expect("and")?;
        Ok(Step::Between(low, self.chain(SUM)?))
    }

    fn test(&mut self) -> Parsed<Test> {
        let known = self.mentions.len();
        let node = self.expression()?;
        Ok(Test { is_condition: self.mentions[known..].iter().any(|name| &**name == "?"), ..node.into() })
    }

    fn tests_after_in(&mut self) -> Parsed<Vec<Test>> {
        if self.opens_series() {
            self.next += 1;
            return self.separated(")", Self::test);
        }
        Ok(vec![self.chain(SUM)?.into()])
    }

    /// Whether a parenthesis opens several tests, and not an interval or an operand.
    fn opens_series(&self) -> bool {
        let mut depth = 0;
        for token in self.rest() {
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "," | "?" if depth == 1 => return self.peek(0) == "(",
                ".." if depth == 1 => return false,
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
        false
    }

    fn argument(&mut self) -> Parsed<(Option<Name>, Node)> {
        let start = self.next;
        let name = self.name().ok().filter(|_| self.eat(":"));
        if name.is_none() {
            self.next = start;
        }
        Ok((name, self.expression()?))
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.rest().first().is_none_or(|token| token.kind != Kind::Word) {
            return Err(self.unexpected("um nome"));
        }
        let (name, length) = self.names.longest(self.source, self.rest());
        self.next += length;
        Ok(name)
    }

    /// A name that is being declared, which runs up to one of `ends`.
    fn declaration(&mut self, ends: &[&str]) -> Parsed<Name> {
        let length = self.rest().iter().take_while(|token| !ends.contains(&token.text)).count();
        let name = match &self.rest()[..length] {
            [Token { kind: Kind::Text, text, .. }] => unquote(text)?,
            tokens @ [Token { kind: Kind::Word, .. }, ..] => names::spelled(self.source, tokens),
            _ => return Err(self.unexpected("um nome")),
        };
        self.next += length;
        Ok(self.names.declare(&name))
    }

    fn primary(&mut self) -> Parsed<Node> {
        if let Some(comparison) = self.comparison() {
            return self.chain(SUM).map(|operand| Node::Comparison(comparison, operand.into()));
        }
        let parse: fn(&mut Self) -> Parsed<Node> = match (self.peek(0), self.peek(1)) {
            ("-", _) => Self::negation,
            ("(" | "[" | "]", _) => Self::bracketed,
            ("{", _) => Self::context,
            ("if", _) => Self::conditional,
            ("for" | "some" | "every", _) => Self::repetition,
            ("function", "(") => Self::function,
            _ => Self::atom,
        };
        parse(self)
    }

    fn atom(&mut self) -> Parsed<Node> {
        let is_temporal = self.eat("@");
        let value = match self.rest().first().map(|token| (token.kind, token.text)) {
            Some((Kind::Text, text)) if is_temporal => temporal::parse(&unquote(text)?).unwrap_or_default(),
            _ if is_temporal => return Err(self.unexpected("uma data entre aspas")),
            Some((Kind::Text, text)) => unquote(text)?.into(),
            Some((Kind::Number, text)) => Value::numeral(text).ok_or_else(|| self.unexpected("um número"))?,
            Some((_, "null")) => Value::Null,
            Some((_, word @ ("true" | "false"))) => (word == "true").into(),
            Some((Kind::Word, word)) if !KEYWORDS.contains(&word) => return self.reference(),
            _ => return Err(self.unexpected("um valor")),
        };
        self.next += 1;
        Ok(Node::Constant(value))
    }

    fn reference(&mut self) -> Parsed<Node> {
        let name = self.name()?;
        if let ("date", [Token { text: "(", .. }, Token { kind: Kind::Text, text, .. }, Token { text: ")", .. }, ..]) =
            (&*name, self.rest())
            && let Some(date) = temporal::date(&unquote(text)?)
        {
            // Read once, as a table may hold thousands.
            self.next += 3;
            return Ok(Node::Constant(Value::Date(date)));
        }
        if self.peek(0) == "(" && !self.names.knows(&name) && Builtin::find(&name).is_none() {
            self.unknown_functions.push(name.clone());
        }
        self.mentions.push(name.clone());
        Ok(Node::Name(name))
    }

    fn negation(&mut self) -> Parsed<Node> {
        self.next += 1;
        Ok(match self.chain(PATH)? {
            Node::Constant(value) => Node::Constant(operators::negate(&value).unwrap_or_default()),
            other => Node::Negation(other.into()),
        })
    }

    /// A list, an interval, or an expression in parentheses.
    fn bracketed(&mut self) -> Parsed<Node> {
        let opener = self.peek(0);
        self.next += 1;
        // Unlike `[]1..2]]`, a list of one interval.
        if opener == "[" && self.peek(2) != ".." && self.eat("]") {
            return Ok(Node::List(Vec::new()));
        }
        let first = self.expression()?;
        if self.eat("..") {
            return self.interval((first, opener == "["));
        }
        match opener {
            "(" => self.expect(")").map(|()| first),
            "[" => self.list(first),
            _ => Err(self.unexpected("'..'")),
        }
    }

    fn interval(&mut self, start: (Node, bool)) -> Parsed<Node> {
        let end = self.expression()?;
        let is_included = !self.eat(")") && !self.eat("[");
        if is_included {
            self.expect("]")?;
        }
        Ok(Node::Interval([start, (end, is_included)].into()))
    }

    fn list(&mut self, first: Node) -> Parsed<Node> {
        let mut items = vec![first];
        if self.eat(",") {
            items.extend(self.series(Self::expression)?);
        }
        self.expect("]").map(|()| Node::List(items))
    }

    fn context(&mut self) -> Parsed<Node> {
        self.next += 1;
        let entries = self.separated("}", |parser| {
            let key = parser.declaration(&[":", ",", "}"])?;
            parser.expect(":")?;
            Ok((key, parser.expression()?))
        })?;
        Ok(Node::Context(entries, None))
    }

    fn conditional(&mut self) -> Parsed<Node> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.before("then")?, self.before("else")?));
        }
        Ok(Node::If(arms, self.expression()?.into()))
    }

    fn repetition(&mut self) -> Parsed<Node> {
        let (quantifier, keyword) = match self.peek(0) {
            "for" => (Quantifier::For, "return"),
            "some" => (Quantifier::Some, "satisfies"),
            _ => (Quantifier::Every, "satisfies"),
        };
        self.next += 1;
        let iterations = self.series(Self::iteration)?;
        self.expect(keyword)?;
        Ok(Node::Loop(quantifier, iterations, self.expression()?.into()))
    }

    fn iteration(&mut self) -> Parsed<Iteration> {
        let name = self.declaration(&["in"])?;
        self.expect("in")?;
        let source = self.expression()?;
        Ok(Iteration { name, source, end: self.eat("..").then(|| self.expression()).transpose()? })
    }

    fn function(&mut self) -> Parsed<Node> {
        self.next += 2;
        let parameters = self.separated(")", Self::field)?;
        if self.peek(0) == "external" {
            return Err("funções externas não são suportadas".to_owned());
        }
        let known = self.mentions.len();
        let body = self.expression()?;
        Ok(Node::function(parameters, body, &self.mentions[known..]))
    }

    /// `name`, or `name: type`
    fn field(&mut self) -> Parsed<(Name, Type)> {
        let name = self.declaration(&[":", ",", ")", ">"])?;
        Ok((name, if self.eat(":") { self.kind()? } else { Type::Any }))
    }

    fn kind(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            let name = parser.name()?;
            if !matches!(&*name, "list" | "range" | "context" | "function") || !parser.eat("<") {
                return Ok(Type::named(&name));
            }
            if &*name == "context" {
                return parser.separated(">", Self::field).map(Type::Context);
            }
            let inner = parser.separated(">", Self::kind)?.pop().unwrap_or(Type::Any).into();
            match &*name {
                "list" => Ok(Type::List(inner)),
                "range" => Ok(Type::Range(inner)),
                _ => parser.expect("->").and_then(|()| parser.kind()).map(|_| Type::named(&name)),
            }
        })
    }
}

impl Node {
    pub(crate) fn function(parameters: Vec<(Name, Type)>, body: Self, mentions: &[Name]) -> Self {
        let mentions = BTreeSet::from_iter(mentions).into_iter().cloned().collect();
        Self::Function(Lambda { parameters, body, mentions }.into())
    }
}

fn unquote(quoted: &str) -> Parsed<String> {
    lexer::unquote(quoted).ok_or_else(|| format!("o texto {} tem um escape inválido", excerpt(quoted)))
}
