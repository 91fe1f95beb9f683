//! Boxed expressions, each compiled to the FEEL that it stands for.

use esteira_xml::attribute;
use roxmltree::Node as Xml;

use super::language::{check_language, is_said_to_be_juel};
use super::types::{declared, typed};
use super::{Reader, child, children, invalid, name_of, text_of};
use crate::feel::ast::{Iteration, Node, Quantifier, Step};
use crate::feel::types::{Simple, Type};
use crate::feel::value::Value;
use crate::{Problem, juel};

type Read = Result<Node, Problem>;
type Compile = fn(&mut Reader, Xml) -> Read;

const NULL: Node = Node::Constant(Value::Null);
const MAX_NESTING: usize = 48;

fn compiler(element: Xml) -> Option<Compile> {
    Some(match element.tag_name().name() {
        "literalExpression" => Reader::literal,
        "decisionTable" => |reader, table| Ok(Node::Table(reader.table(table)?.into())),
        "context" => Reader::context,
        "list" => |reader, list| reader.all_in(list).map(Node::List),
        "relation" => Reader::relation,
        "invocation" => Reader::invocation,
        "functionDefinition" => Reader::function,
        "conditional" => Reader::conditional,
        "filter" => {
            |reader, it| Ok(Node::Chain(reader.part(it, "in")?.into(), vec![Step::Filter(reader.part(it, "match")?)]))
        }
        "for" => |reader, it| reader.repetition(it, Quantifier::For, "return"),
        "some" => |reader, it| reader.repetition(it, Quantifier::Some, "satisfies"),
        "every" => |reader, it| reader.repetition(it, Quantifier::Every, "satisfies"),
        _ => return None,
    })
}

impl Reader {
    /// The expressions directly inside `parent`.
    pub(super) fn all_in(&mut self, parent: Xml) -> Result<Vec<Node>, Problem> {
        if parent.ancestors().nth(MAX_NESTING).is_some() {
            return Err(invalid("há expressões demais, umas dentro das outras"));
        }
        let mut nodes = Vec::new();
        for (element, compile) in parent.children().filter_map(|it| Some((it, compiler(it)?))) {
            nodes.push(match compile(self, element)? {
                table @ Node::Table(_) => table,
                other => typed(other, declared(element)),
            });
        }
        Ok(nodes)
    }

    fn inside(&mut self, parent: Xml) -> Read {
        Ok(self.all_in(parent)?.pop().unwrap_or(NULL))
    }

    fn part(&mut self, parent: Xml, name: &'static str) -> Read {
        self.inside(child(parent, name).ok_or_else(|| invalid(format!("falta a parte '{name}' da expressão")))?)
    }

    fn literal(&mut self, literal: Xml) -> Read {
        let Some(text) = text_of(literal) else { return Ok(NULL) };
        if juel::is_delimited(&text) || is_said_to_be_juel(literal) {
            return Ok(Node::Juel(juel::expression(&text)?));
        }
        check_language(literal)?;
        self.feel(&text, |parser| parser.whole_expression())
    }

    fn context(&mut self, context: Xml) -> Read {
        let (mut entries, mut result) = (Vec::new(), None);
        for entry in children(context, "contextEntry") {
            let node = self.inside(entry)?;
            match child(entry, "variable") {
                Some(variable) => entries.push((name_of(variable)?, typed(node, declared(variable)))),
                None => result = Some(node.into()),
            }
        }
        Ok(Node::Context(entries, result))
    }

    fn relation(&mut self, relation: Xml) -> Read {
        let columns = children(relation, "column").map(name_of).collect::<Result<Vec<_>, _>>()?;
        let row = |row| Ok(Node::Context(columns.iter().cloned().zip(self.all_in(row)?).collect(), None));
        children(relation, "row").map(row).collect::<Result<_, _>>().map(Node::List)
    }

    fn invocation(&mut self, invocation: Xml) -> Read {
        let mut arguments = Vec::new();
        for binding in children(invocation, "binding") {
            arguments.push((Some(name_of(child(binding, "parameter").unwrap_or(binding))?), self.inside(binding)?));
        }
        // Tools give the callee the type of its result, which must not be checked against the function.
        let callee = match self.inside(invocation)? {
            Node::Typed(_, callee) => callee,
            other => other.into(),
        };
        Ok(Node::Chain(callee, vec![Step::Call(arguments)]))
    }

    pub(super) fn function(&mut self, function: Xml) -> Read {
        if function.attributes().any(|it| it.name() == "kind" && !it.value().eq_ignore_ascii_case("FEEL")) {
            return Err(invalid("funções externas, em Java ou PMML, não são suportadas"));
        }
        let parameters = children(function, "formalParameter").map(|it| Ok((name_of(it)?, declared(it))));
        let parameters = parameters.collect::<Result<_, Problem>>()?;
        let known = self.mentions.len();
        let body = self.inside(function)?;
        Ok(Node::function(parameters, body, &self.mentions[known..]))
    }

    fn conditional(&mut self, conditional: Xml) -> Read {
        let arm = (self.part(conditional, "if")?, self.part(conditional, "then")?);
        Ok(Node::If(vec![arm], self.part(conditional, "else")?.into()))
    }

    fn repetition(&mut self, element: Xml, quantifier: Quantifier, body: &'static str) -> Read {
        let name = attribute(element, "iteratorVariable").ok_or_else(|| invalid("falta o iteratorVariable"))?;
        let iteration = Iteration { name: self.names.declare(name), source: self.part(element, "in")?, end: None };
        let wanted = if quantifier == Quantifier::For { Type::Any } else { Type::Simple(Simple::Bool) };
        Ok(Node::Loop(quantifier, vec![iteration], typed(self.part(element, body)?, wanted).into()))
    }
}
