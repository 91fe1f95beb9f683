//! Compiles a DMN file. Elements are known by their local names, which are the same from DMN 1.1 to 1.5.

mod boxed;
mod graph;
mod language;
mod table;
mod types;

use std::sync::Arc;

use esteira_expr::excerpt;
use esteira_xml::{self as xml, attribute};
use roxmltree::Node as Xml;

use crate::feel::value::Name;
use crate::feel::{Names, Parser};
use crate::{Decision, Problem, decision_place};

const MOST_WARNINGS: usize = 100;
/// Enough to compare every pair of 3,000 rules.
const OVERLAP_WORK: usize = 10_000_000;

#[derive(Debug)]
pub struct Definitions {
    /// The decisions and then the decision services, in file order.
    pub decisions: Vec<Decision>,
    pub warnings: Vec<Problem>,
}

/// Fails at the first thing that could not be evaluated as written.
pub fn read(file: &[u8]) -> Result<Definitions, Problem> {
    read_within(file, OVERLAP_WORK)
}

/// The same without the warnings, which cost more than all the rest.
pub fn compile(file: &[u8]) -> Result<Vec<Decision>, Problem> {
    Ok(read_within(file, 0)?.decisions)
}

fn read_within(file: &[u8], overlap_work: usize) -> Result<Definitions, Problem> {
    let text = xml::decode(file)?;
    let document = xml::parse(&text)?;
    let root = document.root_element();
    if root.tag_name().name() != "definitions" || child(root, "decision").is_none() {
        return Err(Problem::new("not_dmn", "O arquivo não é um modelo DMN com ao menos uma decisão."));
    }
    let mut reader = Reader::new(root, overlap_work);
    let model = Arc::new(reader.model(root)?);
    let decisions = (0..model.elements.len()).map(|index| Decision { model: model.clone(), index }).collect();
    Ok(Definitions { decisions, warnings: reader.warnings })
}

struct Reader {
    names: Names,
    is_flowable: bool,
    /// The decision or the knowledge model that is being read.
    owner: Name,
    /// Every name that an expression has mentioned so far.
    mentions: Vec<Name>,
    tables: usize,
    overlap_work: usize,
    warnings: Vec<Problem>,
}

impl Reader {
    fn new(root: Xml, overlap_work: usize) -> Self {
        let mut names = Names::default();
        for element in root.descendants().filter(|it| it.tag_name().name() != "definitions") {
            attribute(element, "name").map(|name| names.declare(name));
        }
        let is_flowable = is_marked(root, "flowable.org") || is_marked(root, "activiti.org");
        let (mentions, warnings) = (Vec::new(), Vec::new());
        Self { names, is_flowable, owner: "".into(), mentions, tables: 0, overlap_work, warnings }
    }

    fn warn(&mut self, code: &'static str, message: String) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(Problem::new(code, message).at(&decision_place(&self.owner)).worded());
        }
    }

    fn feel<T>(&mut self, source: &str, parse: fn(&mut Parser) -> Result<T, String>) -> Result<T, Problem> {
        let invalid = |cause| Problem::new("invalid_expression", format!("{cause} (FEEL: {})", excerpt(source)));
        let mut parser = Parser::new(source, &mut self.names).map_err(invalid)?;
        let parsed = parse(&mut parser).map_err(invalid)?;
        self.mentions.append(&mut parser.mentions);
        for name in std::mem::take(&mut parser.unknown_functions) {
            self.warn("unknown_function", format!("a função '{}' não existe, e seu resultado é null", excerpt(&name)));
        }
        Ok(parsed)
    }
}

/// Whether the root's namespaces or attributes name this, which tells the tool that wrote the file.
fn is_marked(root: Xml, name: &str) -> bool {
    root.namespaces().map(|it| it.uri()).chain(root.attributes().map(|it| it.value())).any(|mark| mark.contains(name))
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new("invalid_decision", message)
}

/// Those of the parent's own namespace, so that no vendor's extension is taken for one.
pub(crate) fn children<'a, 'i>(parent: Xml<'a, 'i>, name: &'static str) -> impl Iterator<Item = Xml<'a, 'i>> {
    let namespace = parent.tag_name().namespace();
    parent.children().filter(move |it| it.tag_name().name() == name && it.tag_name().namespace() == namespace)
}

pub(crate) fn child<'a, 'i>(parent: Xml<'a, 'i>, name: &'static str) -> Option<Xml<'a, 'i>> {
    children(parent, name).next()
}

/// What its `text` child says, unless that is blank.
pub(crate) fn text_of(element: Xml) -> Option<String> {
    child(element, "text").and_then(xml::text)
}

pub(crate) fn key_of<'a>(element: Xml<'a, '_>) -> Option<&'a str> {
    attribute(element, "id").or_else(|| attribute(element, "name"))
}

fn name_of(element: Xml) -> Result<Name, Problem> {
    let name = attribute(element, "name").or_else(|| attribute(child(element, "variable")?, "name"));
    let name = name.ok_or_else(|| invalid(format!("falta o nome de um elemento {}", element.tag_name().name())))?;
    esteira_expr::check_name(name)?;
    Ok(name.into())
}
