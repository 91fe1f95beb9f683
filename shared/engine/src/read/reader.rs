//! What every element's reader uses: findings, expressions, and a record of which extensions were understood.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use esteira_expr::{Dialect, Error, Expression, Script, excerpt, to_text};
use roxmltree::NodeId;

use super::element::{Element, is_flowable, is_true};
use super::{leftovers, refusals};
use crate::code::{Code, Evaluable, functions};
use crate::evaluate::variable_name;
use crate::xml::non_blank;
use crate::{Finding, MAX_NAME, ModelKind, Severity, is_too_long};

/// Of each severity. More would help nobody, and the answer has to stay small.
const MAX_FINDINGS: usize = 200;

pub(crate) struct Reader<'x> {
    pub(crate) kind: ModelKind,
    /// The children of `definitions`, by id.
    roots: HashMap<&'x str, Element<'x>>,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
    advice: Vec<Finding>,
    /// The ids taken so far.
    ids: HashSet<&'x str>,
    /// What a reader asked for. The rest is reported, so nothing is skipped by omission.
    pub(crate) used_settings: HashSet<(NodeId, &'x str)>,
    pub(crate) used_elements: HashSet<NodeId>,
    /// Other vendors' namespaces that already have their one warning.
    pub(crate) vendors: HashSet<&'x str>,
    /// The model that is being read has a variable listener.
    pub(crate) watches_variables: bool,
    /// The file has JavaScript, so far.
    pub(crate) has_scripts: bool,
}

impl<'x> Reader<'x> {
    pub(crate) fn new(definitions: Element<'x>, kind: ModelKind) -> Self {
        Self {
            kind,
            roots: definitions.children().filter_map(|child| Some((child.attribute("id")?, child))).collect(),
            errors: Vec::new(),
            warnings: Vec::new(),
            advice: Vec::new(),
            ids: HashSet::new(),
            used_settings: HashSet::new(),
            used_elements: HashSet::new(),
            vendors: HashSet::new(),
            watches_variables: false,
            has_scripts: false,
        }
    }

    /// Errors first.
    pub(crate) fn finish(mut self) -> Vec<Finding> {
        if self.errors.is_empty() {
            self.warnings.append(&mut self.advice);
            self.warnings.truncate(MAX_FINDINGS);
        }
        self.errors.append(&mut self.warnings);
        self.errors
    }

    /// A warning about the graph's shape, which is dropped if anything was refused and so is missing from the graph.
    pub(crate) fn advise(&mut self, at: Element, code: &'static str, cause: &str) {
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
        self.error(element, "unsupported_construct", refusals::explain(element.tag(), element.tag()))
    }

    pub(crate) fn unsupported_in<T>(&mut self, event: Element, definition: Element) -> Option<T> {
        let what = format!("{} em {}", definition.tag(), event.tag());
        self.error(event, "unsupported_construct", refusals::explain(&what, definition.tag()))
    }

    pub(crate) fn id(&mut self, element: Element<'x>) -> Option<&'x str> {
        match element.attribute("id") {
            None => self.error(element, "missing_id", format!("há um {} sem id", excerpt(element.tag()))),
            Some(id) if is_too_long(id) => {
                self.error(element, "id_too_long", format!("o id passa de {MAX_NAME} caracteres"))
            }
            id => id,
        }
    }

    /// An id that nothing else in the file may take.
    pub(crate) fn unique_id(&mut self, element: Element<'x>) -> Option<&'x str> {
        let id = self.id(element)?;
        if self.ids.insert(id) { Some(id) } else { self.duplicate(element) }
    }

    pub(crate) fn duplicate<T>(&mut self, element: Element) -> Option<T> {
        self.error(element, "duplicate_id", "o id está repetido")
    }

    pub(crate) fn report_leftovers(&mut self, element: Element<'x>) {
        leftovers::report(self, element);
    }

    pub(crate) fn global_task(&self, id: &str) -> Option<Element<'x>> {
        self.roots.get(id).copied().filter(|root| root.tag().starts_with("global"))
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

    /// Its own, those that it refers to, and Flowable's variable listeners.
    pub(crate) fn event_definitions(&mut self, event: Element<'x>) -> Vec<Element<'x>> {
        let mut definitions = self.extensions(event, "variableListenerEventDefinition");
        for child in event.children().filter(|it| it.tag().ends_with("EventDefinition")) {
            self.used_elements.insert(child.node().id());
            definitions.push(child);
        }
        for reference in event.children().filter(|it| it.tag() == "eventDefinitionRef") {
            let id = reference.text().unwrap_or_default();
            let found = self.roots.get(id.rsplit(':').next().unwrap_or_default()).copied();
            let missing = format!("a definição de evento '{}' não existe", excerpt(&id));
            definitions.extend(found.or_else(|| self.error(event, "invalid_reference", missing)));
        }
        definitions
    }

    pub(crate) fn loop_characteristics(&mut self, activity: Element<'x>) -> Option<Element<'x>> {
        let found = activity.children().find(|child| refusals::is_loop(child.tag()) && activity.is_activity())?;
        self.used_elements.insert(found.node().id());
        Some(found)
    }

    pub(crate) fn expression(&mut self, at: Element, source: &str) -> Option<Expression> {
        self.compiled(at, source, Expression::parse_in)
    }

    fn compiled<T>(&mut self, at: Element, source: &str, parse: fn(&str, Dialect) -> Result<T, Error>) -> Option<T> {
        let (has_task, has_case) = (at.tag() == "taskListener", self.kind == ModelKind::Cmmn);
        match parse(source, Dialect { has_task, has_case, functions: functions(self.kind) }) {
            Ok(compiled) => Some(compiled),
            Err(error) => self.error(at, error.code, format!("{error} (expressão {})", excerpt(source))),
        }
    }

    /// With no language it is JUEL, as in Flowable.
    pub(crate) fn script(&mut self, at: Element, language: Option<&str>, text: Option<String>) -> Option<Code> {
        let text = text.or_else(|| self.error(at, "missing_attribute", "o script está vazio"))?;
        match language.unwrap_or("juel").to_lowercase().trim_start_matches("text/").trim_start_matches("application/") {
            "juel" => self.expression(at, &text).map(Code::Juel),
            "javascript" | "js" | "ecmascript" | "nashorn" | "graal.js" => {
                self.has_scripts = true;
                self.compiled(at, &text, Script::parse_in).map(Code::JavaScript)
            }
            other => {
                let cause = format!(
                    "scripts em {} não são suportados; use JavaScript, JUEL ou um bot (flowable:type=\"bot\")",
                    excerpt(other)
                );
                self.error(at, "unsupported_construct", cause)
            }
        }
    }

    /// The text of `at`, which must give true or false. `None` also if it is blank.
    pub(crate) fn condition(&mut self, at: Element) -> Option<Code> {
        // Tools write a URL here by default, whatever the text is; a script engine goes by a bare name.
        let language = at.attribute("language").filter(|it| !it.contains("://"));
        let code = self.script(at, language, Some(at.text()?))?;
        if matches!(&code, Code::Juel(it) if it.constant().is_some_and(|value| !value.is_boolean())) {
            return self.not_a_condition(at, code.source());
        }
        Some(code)
    }

    pub(crate) fn not_a_condition<T>(&mut self, at: Element, source: &str) -> Option<T> {
        let cause = format!("a condição '{}' deve ser uma expressão como ${{valor > 100}}", excerpt(source));
        self.error(at, "invalid_expression", cause)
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
        self.valid(at, variable_name(name))
    }
}

/// Names the shape that the modeller sees, not the part of it that is at fault.
fn report(findings: &mut Vec<Finding>, severity: Severity, at: Element, code: &'static str, cause: &dyn Display) {
    if findings.len() == MAX_FINDINGS {
        return;
    }
    let is_member = |it: &Element| it.parent().is_some_and(|parent| refusals::is_scope(parent.tag()));
    let is_shape =
        |it: &Element| matches!(it.tag(), "process" | "case") || (is_member(it) && !refusals::is_loop(it.tag()));
    let shapes = at.node().ancestors().filter_map(Element::new).filter(is_shape);
    let element_id = shapes.filter_map(|shape| shape.attribute("id")).map(|id| excerpt(id).into_owned()).next();
    let message = match &element_id {
        Some(id) => format!("Elemento '{id}': {cause}."),
        None => format!("Elemento sem id: {cause}."),
    };
    findings.push(Finding { severity, code, element_id, message });
}
