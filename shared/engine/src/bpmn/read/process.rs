//! Builds a process's graph, one scope at a time.

use std::collections::{HashMap, VecDeque};

use esteira_expr::excerpt;

use super::element::Element;
use super::reader::Reader;
use super::{leftovers, refusals};
use crate::bpmn::elements::{Kind, READERS};
use crate::bpmn::flow::{Flow, Guard};
use crate::bpmn::model::{Model, Node, NodeIndex};
use crate::{MAX_NAME, is_too_long};

/// A scope's elements by id. One that was refused has no node, and what points at it gets no second finding.
type Members<'x> = HashMap<&'x str, (Element<'x>, Option<NodeIndex>)>;

struct Builder<'r, 'x> {
    reader: &'r mut Reader<'x>,
    nodes: Vec<Node>,
    /// Subprocesses whose elements are still to be read.
    subprocesses: VecDeque<(Element<'x>, NodeIndex)>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, process: Element<'x>) -> Model {
    let mut builder = Builder { reader, nodes: Vec::new(), subprocesses: VecDeque::new() };
    let key = builder.id(process).unwrap_or_default().to_owned();
    leftovers::report(builder.reader, process);
    let start = builder.scope(process);
    while let Some((element, index)) = builder.subprocesses.pop_front() {
        let start = builder.scope(element);
        if let Kind::Subprocess(subprocess) = &mut builder.nodes[index].kind {
            subprocess.start = start;
        }
    }
    Model {
        key,
        name: process.attribute("name").map(str::to_owned),
        documentation: process.documentation(),
        start,
        by_id: builder.nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), index)).collect(),
        nodes: builder.nodes,
    }
}

impl<'x> Builder<'_, 'x> {
    fn id(&mut self, element: Element<'x>) -> Option<&'x str> {
        match element.attribute("id") {
            None => self.reader.error(element, "missing_id", format!("há um {} sem id", excerpt(element.tag()))),
            Some(id) if is_too_long(id) => {
                self.reader.error(element, "id_too_long", format!("o id passa de {MAX_NAME} caracteres"))
            }
            Some(id) if !self.reader.ids.insert(id) => self.reader.error(element, "duplicate_id", "o id está repetido"),
            id => id,
        }
    }

    /// Reads and links a scope's own elements, and returns its start event.
    fn scope(&mut self, scope: Element<'x>) -> NodeIndex {
        let mut members = Members::new();
        for child in scope.children() {
            match child.tag() {
                // In Flowable a data object can also declare a variable.
                "dataObject" => leftovers::report(self.reader, child),
                tag if tag == "sequenceFlow" || refusals::is_descriptive(tag) => {}
                _ => {
                    let node = self.node(child);
                    if let Some(id) = child.attribute("id") {
                        members.entry(id).or_insert((child, node));
                    }
                }
            }
        }
        for (position, child) in scope.children().enumerate() {
            match child.tag() {
                "sequenceFlow" => self.flow(child, position, &members),
                "boundaryEvent" => self.attach(child, &members),
                _ => None,
            };
        }
        let node_of = |element: Element| members.get(element.attribute("id")?)?.1;
        for (element, index) in scope.children().filter_map(|child| Some((child, node_of(child)?))) {
            self.check_exits(element, index);
        }
        let starts: Vec<_> = scope.children().filter(|child| child.tag() == "startEvent").collect();
        let usable: Vec<_> = starts.iter().filter_map(|start| node_of(*start)).collect();
        let start = match usable[..] {
            [] if starts.is_empty() => self.reader.error(scope, "missing_start_event", "falta um evento de início"),
            [_, _, ..] => self.reader.error(scope, "multiple_start_events", "há mais de um evento de início simples"),
            _ => usable.first().copied(),
        };
        start.unwrap_or_default()
    }

    fn node(&mut self, element: Element<'x>) -> Option<NodeIndex> {
        let Some((tag, read)) = READERS.into_iter().find(|(tag, _)| *tag == element.tag()) else {
            return self.reader.unsupported(element);
        };
        let id = self.id(element)?;
        let kind = read(self.reader, element)?;
        leftovers::report(self.reader, element);
        let index = self.nodes.len();
        if let Kind::Subprocess(_) = kind {
            self.subprocesses.push_back((element, index));
        }
        let name = element.attribute("name").map(str::to_owned);
        self.nodes.push(Node { id: id.into(), name, tag, kind, outgoing: vec![], incoming: 0, boundaries: vec![] });
        Some(index)
    }

    /// The member of the scope that an attribute of `element` points at.
    fn resolve(
        &mut self,
        element: Element<'x>,
        attribute: &str,
        members: &Members<'x>,
    ) -> Option<(Element<'x>, Option<NodeIndex>)> {
        let mut ids = [element.attribute(attribute), element.reference(attribute)].into_iter().flatten();
        ids.find_map(|id| members.get(id).copied()).or_else(|| {
            let id = excerpt(element.attribute(attribute).unwrap_or_default());
            let cause = format!("{attribute}=\"{id}\" não é um elemento do mesmo processo ou subprocesso");
            self.reader.error(element, "invalid_reference", cause)
        })
    }

    fn flow(&mut self, element: Element<'x>, position: usize, members: &Members<'x>) -> Option<()> {
        // A flow needs no id, but a join tells its incoming flows apart by one.
        let id = element.attribute("id").and_then(|_| self.id(element));
        leftovers::report(self.reader, element);
        let (source, from) = self.resolve(element, "sourceRef", members)?;
        let (target, to) = self.resolve(element, "targetRef", members)?;
        if source.tag() == "endEvent" || matches!(target.tag(), "startEvent" | "boundaryEvent") {
            let cause = "um fluxo não pode sair de um evento de fim nem entrar em um de início ou de borda";
            return self.reader.error(element, "invalid_flow", cause);
        }
        let guard = self.guard(element, source).unwrap_or(Guard::Always);
        if let Some(to) = to {
            self.nodes[to].incoming += 1;
        }
        let source = &mut self.nodes[from?];
        let id = id.map_or_else(|| format!("{}#{position}", source.id).into(), Into::into);
        source.outgoing.push(Flow { id, target: to.unwrap_or_default(), guard });
        Some(())
    }

    fn guard(&mut self, flow: Element<'x>, source: Element<'x>) -> Option<Guard> {
        let condition = flow.child("conditionExpression").and_then(|it| Some((it.attribute("language"), it.text()?)));
        let is_default = flow.attribute("id").is_some_and(|id| source.attribute("default") == Some(id));
        let is_parallel = source.tag() == "parallelGateway";
        if is_default || is_parallel {
            if condition.is_some() {
                let cause = "a condição de um fluxo padrão ou da saída de um gateway paralelo é ignorada";
                self.reader.warn(flow, "ignored_condition", cause);
            }
            return (!is_parallel).then_some(Guard::Otherwise);
        }
        let (language, text) = condition?;
        // Tools write a URL here by default, whatever the text is; a script engine goes by a bare name.
        if let Some(script) = language.filter(|it| !it.contains('/') && !it.eq_ignore_ascii_case("juel")) {
            let cause = format!("condições em {} não são suportadas; use JUEL", excerpt(script));
            return self.reader.error(flow, "unsupported_construct", cause);
        }
        let expression = self.reader.expression(flow, &text)?;
        if expression.constant().is_some_and(|value| !value.is_boolean()) {
            let cause = format!("a condição '{}' deve ser uma expressão como ${{valor > 100}}", excerpt(&text));
            return self.reader.error(flow, "invalid_expression", cause);
        }
        Some(Guard::When(expression))
    }

    fn attach(&mut self, boundary: Element<'x>, members: &Members<'x>) -> Option<()> {
        let (host, index) = self.resolve(boundary, "attachedToRef", members)?;
        if host.tag().ends_with("Event") || host.tag().ends_with("Gateway") {
            let cause = "um evento de borda só pode ficar em uma tarefa ou em um subprocesso";
            return self.reader.error(boundary, "invalid_reference", cause);
        }
        self.nodes[index?].boundaries.push(members.get(boundary.attribute("id")?)?.1?);
        Some(())
    }

    fn check_exits(&mut self, element: Element<'x>, index: NodeIndex) {
        let node = &self.nodes[index];
        if matches!(node.kind, Kind::ExclusiveGateway) && node.outgoing.is_empty() {
            self.reader.error::<()>(element, "no_outgoing_flow", "o gateway exclusivo não tem fluxo de saída");
        }
        if let Some(default) = element.attribute("default")
            && !node.outgoing.iter().any(|flow| *flow.id == *default)
        {
            let cause = format!("o fluxo padrão '{}' não sai deste elemento e foi ignorado", excerpt(default));
            self.reader.warn(element, "ignored_setting", cause);
        }
    }
}
