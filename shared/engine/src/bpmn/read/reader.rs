//! What every element's reader uses: findings, expressions, and a record of which extensions were understood.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use esteira_expr::{Expression, check_name, excerpt, to_text};
use roxmltree::NodeId;

use super::element::{Element, is_flowable, is_true};
use super::refusals;
use crate::evaluate::identifier;
use crate::xml::non_blank;
use crate::{Finding, Severity};

/// Of each severity. More would help nobody, and the answer has to stay small.
const MAX_FINDINGS: usize = 200;

pub(crate) struct Reader<'x> {
    /// The children of `definitions`, by id.
    roots: HashMap<&'x str, Element<'x>>,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
    advice: Vec<Finding>,
    /// The ids taken so far.
    pub(super) ids: HashSet<&'x str>,
    /// What a reader asked for. The rest is reported, so nothing is skipped by omission.
    pub(super) used_settings: HashSet<(NodeId, &'x str)>,
    pub(super) used_elements: HashSet<NodeId>,
    /// Other vendors' namespaces that already have their one warning.
    pub(super) vendors: HashSet<&'x str>,
}

impl<'x> Reader<'x> {
    pub(super) fn new(definitions: Element<'x>) -> Self {
        Self {
            roots: definitions.children().filter_map(|child| Some((child.attribute("id")?, child))).collect(),
            errors: Vec::new(),
            warnings: Vec::new(),
            advice: Vec::new(),
            ids: HashSet::new(),
            used_settings: HashSet::new(),
            used_elements: HashSet::new(),
            vendors: HashSet::new(),
        }
    }

    /// Errors first.
    pub(super) fn finish(mut self) -> Vec<Finding> {
        if self.errors.is_empty() {
            self.warnings.append(&mut self.advice);
            self.warnings.truncate(MAX_FINDINGS);
        }
        self.errors.append(&mut self.warnings);
        self.errors
    }

    /// A warning about the graph's shape, which is dropped if anything was refused and so is missing from the graph.
    pub(super) fn advise(&mut self, at: Element, code: &'static str, cause: &str) {
        report(&mut self.advice, Severity::Warning, at, code, &cause);
    }

    /// Always `None`, for the caller to return.
    pub(crate) fn error<T>(&mut self, at: Element, code: &'static str, cause: impl Display) -> Option<T> {
        report(&mut self.errors, Severity::Error, at, code, &cause);
        None
    }

    pub(crate) fn warn(&mut self, at: Element, code: &'static str, cause: impl Display) {
        report(&mut self.warnings, Severity::Warning, at, code, &cause);
    }

    pub(crate) fn unsupported<T>(&mut self, element: Element) -> Option<T> {
        let place = element.parent().map(Element::tag).filter(|tag| tag.ends_with("Event"));
        let what = place.map_or(element.tag().to_owned(), |event| format!("{} em {event}", element.tag()));
        self.error(element, "unsupported_construct", refusals::explain(&what, element.tag()))
    }

    pub(crate) fn valid<T>(&mut self, at: Element, result: Result<T, String>) -> Option<T> {
        result.map_or_else(|cause| self.error(at, "invalid_value", cause), Some)
    }

    pub(crate) fn root(&self, id: &str, tag: &str) -> Option<Element<'x>> {
        let root = self.roots.get(id).or_else(|| self.roots.get(id.split_once(':')?.1));
        root.copied().filter(|root| root.tag() == tag)
    }

    /// A `flowable:` or `activiti:` attribute.
    pub(crate) fn setting(&mut self, element: Element<'x>, name: &'static str) -> Option<&'x str> {
        let mut matching = element.node().attributes().filter(|it| is_flowable(it.namespace()) && it.name() == name);
        let value = matching.find_map(|attribute| non_blank(attribute.value()))?;
        self.used_settings.insert((element.node().id(), name));
        Some(value)
    }

    pub(crate) fn flag(&mut self, element: Element<'x>, name: &'static str) -> bool {
        self.setting(element, name).is_some_and(is_true)
    }

    /// The `flowable:` or `activiti:` extension elements of this name.
    pub(crate) fn extensions(&mut self, element: Element<'x>, tag: &str) -> Vec<Element<'x>> {
        let lists = element.children().filter(|child| child.tag() == "extensionElements");
        let found: Vec<_> = lists.flat_map(|list| list.flowable_children(tag)).collect();
        self.used_elements.extend(found.iter().map(|extension| extension.node().id()));
        found
    }

    pub(crate) fn event_definition(&mut self, event: Element<'x>) -> Option<Element<'x>> {
        let is_definition = |it: &Element| it.tag().ends_with("EventDefinition") || it.tag() == "eventDefinitionRef";
        let mut definitions = event.children().filter(is_definition);
        let first = definitions.next()?;
        if definitions.next().is_some() {
            let cause = "um evento com várias definições não é suportado; use um evento para cada uma";
            self.error::<()>(event, "unsupported_construct", cause);
        }
        self.used_elements.insert(first.node().id());
        Some(first)
    }

    pub(crate) fn loop_characteristics(&mut self, activity: Element<'x>) -> Option<Element<'x>> {
        let found = activity.children().find(|child| refusals::is_loop(child.tag()) && activity.is_activity())?;
        self.used_elements.insert(found.node().id());
        Some(found)
    }

    pub(crate) fn required_event_definition(&mut self, event: Element<'x>) -> Option<Element<'x>> {
        let cause = "o evento não espera por nada que seja suportado; defina, por exemplo, um temporizador";
        self.event_definition(event).or_else(|| self.error(event, "missing_event_definition", cause))
    }

    pub(crate) fn expression(&mut self, at: Element, source: &str) -> Option<Expression> {
        let parse = if at.tag() == "taskListener" { Expression::parse_with_task } else { Expression::parse };
        match parse(source) {
            Ok(expression) => Some(expression),
            Err(error) => self.error(at, error.code, format!("{error} (expressão {})", excerpt(source))),
        }
    }

    /// The text of `at`, which must give true or false. `None` also if it is blank.
    pub(crate) fn condition(&mut self, at: Element) -> Option<Expression> {
        let text = at.text()?;
        // Tools write a URL here by default, whatever the text is; a script engine goes by a bare name.
        if let Some(script) =
            at.attribute("language").filter(|it| !it.contains('/') && !it.eq_ignore_ascii_case("juel"))
        {
            let cause = format!("condições em {} não são suportadas; use JUEL", excerpt(script));
            return self.error(at, "unsupported_construct", cause);
        }
        let expression = self.expression(at, &text)?;
        if expression.constant().is_some_and(|value| !value.is_boolean()) {
            let cause = format!("a condição '{}' deve ser uma expressão como ${{valor > 100}}", excerpt(&text));
            return self.error(at, "invalid_expression", cause);
        }
        Some(expression)
    }

    /// An expression whose text `parse` will have to accept. A constant one is tried now rather than at run time.
    pub(crate) fn checked<T>(
        &mut self,
        at: Element,
        source: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<Expression> {
        let expression = self.expression(at, source)?;
        if let Some(text) = expression.constant().map(to_text).as_deref().and_then(non_blank) {
            self.valid(at, parse(text))?;
        }
        Some(expression)
    }

    pub(crate) fn variable_name(&mut self, at: Element, name: &str) -> Option<String> {
        if name.contains("${") || name.contains("#{") {
            return self.error(
                at,
                "invalid_value",
                format!("'{}' deve ser um nome, e não uma expressão", excerpt(name)),
            );
        }
        self.valid(at, check_name(name).map_err(|error| error.message).and_then(|()| identifier(name)))
    }
}

/// Names the shape that the modeller sees, not the part of it that is at fault.
fn report(findings: &mut Vec<Finding>, severity: Severity, at: Element, code: &'static str, cause: &dyn Display) {
    if findings.len() == MAX_FINDINGS {
        return;
    }
    let is_member = |it: &Element| it.parent().is_some_and(|parent| refusals::is_scope(parent.tag()));
    let is_shape = |it: &Element| it.tag() == "process" || (is_member(it) && !refusals::is_loop(it.tag()));
    let shapes = at.node().ancestors().filter_map(Element::new).filter(is_shape);
    let element_id = shapes.filter_map(|shape| shape.attribute("id")).map(|id| excerpt(id).into_owned()).next();
    let message = match &element_id {
        Some(id) => format!("Elemento '{id}': {cause}."),
        None => format!("Elemento sem id: {cause}."),
    };
    findings.push(Finding { severity, code, element_id, message });
}
