//! Builds a process's graph, one scope at a time.

use std::collections::{HashMap, HashSet, VecDeque};

use esteira_expr::excerpt;
use roxmltree::NodeId;

use crate::bpmn::elements::{READERS, repetition, skip};
use crate::bpmn::flow::{Flow, Guard};
use crate::elements::{Kind, listeners};
use crate::job::Jobs;
use crate::model::{Body, Model, ModelKind, Node, NodeIndex, Quantities};
use crate::read::Element;
use crate::read::Reader;
use crate::read::{leftovers, refusals};

/// A scope's elements by id. One that was refused has no node, and what points at it gets no second finding.
pub(super) type Members<'x> = HashMap<&'x str, (Element<'x>, Option<NodeIndex>)>;

pub(super) fn node_of(members: &Members, element: Element) -> Option<NodeIndex> {
    members.get(element.attribute("id")?)?.1
}

pub(super) struct Builder<'r, 'x> {
    pub(super) reader: &'r mut Reader<'x>,
    pub(super) nodes: Vec<Node>,
    /// The element of every node so far, by id.
    pub(super) placed: HashMap<&'x str, Element<'x>>,
    /// The targets of associations, by source. Tools write them in any scope.
    pub(super) associations: HashMap<&'x str, Vec<&'x str>>,
    /// The transactions that have a cancel boundary event.
    pub(super) cancellable: HashSet<NodeId>,
    /// Subprocesses whose elements are still to be read, each with the subprocess that it is in.
    subprocesses: VecDeque<(Element<'x>, NodeIndex, Option<NodeIndex>)>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, process: Element<'x>) -> Model {
    let mut associations = HashMap::<_, Vec<_>>::new();
    for association in process.node().descendants().filter_map(Element::new).filter(|it| it.tag() == "association") {
        if let Some(source) = association.reference("sourceRef") {
            associations.entry(source).or_default().extend(association.reference("targetRef"));
        }
    }
    let mut builder = Builder {
        reader,
        nodes: Vec::new(),
        placed: HashMap::new(),
        associations,
        cancellable: HashSet::new(),
        subprocesses: VecDeque::new(),
    };
    let key = builder.reader.unique_id(process).unwrap_or_default().to_owned();
    let listeners = listeners::of_element(builder.reader, process);
    leftovers::report(builder.reader, process);
    let (mut body, starts) = builder.scope(process, None);
    while let Some((element, index, parent)) = builder.subprocesses.pop_front() {
        let (inside, entries) = builder.scope(element, Some(index));
        let event_starts = if element.is_event_subprocess() { entries.clone() } else { Vec::new() };
        event_starts.iter().for_each(|start| builder.nodes[*start].host = Some(index));
        if let Kind::Subprocess(subprocess) = &mut builder.nodes[index].kind {
            subprocess.body = inside;
            subprocess.ad_hoc.iter_mut().for_each(|ad_hoc| ad_hoc.entries.clone_from(&entries));
        }
        match parent.map(|parent| &mut builder.nodes[parent].kind) {
            Some(Kind::Subprocess(parent)) => parent.body.handlers.extend(event_starts),
            _ => body.handlers.extend(event_starts),
        }
    }
    Model { starts, body, listeners, ..Model::of(builder.reader, process, ModelKind::Bpmn, key, builder.nodes) }
}

impl<'x> Builder<'_, 'x> {
    /// Reads and links a scope's own elements, and returns with it those at which it can begin.
    fn scope(&mut self, scope: Element<'x>, index: Option<NodeIndex>) -> (Body, Vec<NodeIndex>) {
        let (mut body, mut members) = (Body::default(), Members::new());
        for child in scope.children() {
            match child.tag() {
                "dataObject" => {
                    body.data.read(self.reader, child);
                    leftovers::report(self.reader, child);
                }
                tag if tag == "sequenceFlow" || refusals::is_descriptive(tag) || refusals::is_loop(tag) => {}
                _ => {
                    let node = self.node(child, index);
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
        self.link(scope, &members);
        let mut entries: Vec<_> = scope.children().filter(|child| self.is_entry(scope, *child, &members)).collect();
        if entries.is_empty() && !scope.is_event_subprocess() {
            entries.extend(self.implicit_start(scope, &members));
        }
        let usable: Vec<_> = entries.iter().filter_map(|entry| node_of(&members, *entry)).collect();
        self.check(scope, &members, &usable);
        let mut plain = usable.iter().copied().filter(|entry| self.nodes[*entry].kind.triggers().is_empty());
        let start = match (plain.next(), plain.next()) {
            _ if scope.tag() == "adHocSubProcess" => None,
            _ if entries.is_empty() => self.reader.error(scope, "missing_start_event", "falta um evento de início"),
            (_, Some(_)) => self.reader.error(scope, "multiple_start_events", "há mais de um evento de início simples"),
            (plain, None) => plain.or(usable.first().copied()),
        };
        (Body { start: start.unwrap_or_default(), ..body }, usable)
    }

    /// The standard lets a scope go without a start event. That is taken to be meant if one activity is clearly first.
    fn implicit_start(&mut self, scope: Element<'x>, members: &Members) -> Option<Element<'x>> {
        let mut first = scope.children().filter(|child| self.is_first_activity(*child, members));
        let (Some(only), None) = (first.next(), first.next()) else { return None };
        self.reader.warn(only, "implicit_start", "não há evento de início, e o fluxo começa por esta atividade");
        Some(only)
    }

    fn is_first_activity(&self, child: Element, members: &Members) -> bool {
        let is_first = node_of(members, child).is_some_and(|index| self.nodes[index].incoming.is_empty());
        let is_handler = child.boolean("isForCompensation") == Some(true);
        is_first && !is_handler && (child.is_activity() || child.tag() == "intermediateCatchEvent")
    }

    fn is_entry(&self, scope: Element, child: Element, members: &Members) -> bool {
        match (scope.tag(), child.tag()) {
            (_, "startEvent") => true,
            ("process", "receiveTask") => {
                child.boolean("instantiate") == Some(true) && self.is_first_activity(child, members)
            }
            ("adHocSubProcess", _) => self.is_first_activity(child, members),
            _ => false,
        }
    }

    fn node(&mut self, element: Element<'x>, scope: Option<NodeIndex>) -> Option<NodeIndex> {
        let Some((tag, read)) = READERS.into_iter().find(|(tag, _)| *tag == element.tag()) else {
            return self.reader.unsupported(element);
        };
        // Nothing can refer to an event subprocess, so Flowable lets it go without an id.
        let is_anonymous = element.is_event_subprocess() && element.attribute("id").is_none();
        let id = if is_anonymous { None } else { Some(self.reader.unique_id(element)?) };
        let kind = read(self.reader, element)?;
        let listeners = listeners::of_element(self.reader, element);
        let (repetition, skip) = (repetition::read(self.reader, element), skip::read(self.reader, element));
        let (jobs, quantities) = (Jobs::read(self.reader, element), self.quantities(element));
        leftovers::report(self.reader, element);
        let index = self.nodes.len();
        if let Kind::Subprocess(_) = kind {
            self.subprocesses.push_back((element, index, scope));
        }
        let key = id.map_or_else(|| format!("{tag}#{}", element.node().id().get()).into(), Into::into);
        self.nodes.push(Node { listeners, repetition, skip, jobs, quantities, ..Node::new(key, element, tag, kind) });
        self.placed.extend(id.map(|id| (id, element)));
        Some(index)
    }

    fn quantities(&mut self, element: Element<'x>) -> Quantities {
        let [start, completion] = ["startQuantity", "completionQuantity"].map(|name| {
            let quantity = element.attribute(name).unwrap_or("1").parse().ok().filter(|quantity| *quantity > 0);
            quantity.or_else(|| self.reader.error(element, "invalid_value", format!("{name} deve ser 1 ou mais")))
        });
        Quantities { start: start.unwrap_or(1), completion: completion.unwrap_or(1) }
    }

    /// The member of the scope that an attribute of `element` points at.
    pub(super) fn resolve(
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
        let id = element.attribute("id").and_then(|_| self.reader.unique_id(element));
        let (listeners, skip) = (listeners::of_flow(self.reader, element), skip::read(self.reader, element));
        leftovers::report(self.reader, element);
        let (source, from) = self.resolve(element, "sourceRef", members)?;
        let (target, to) = self.resolve(element, "targetRef", members)?;
        if source.tag() == "endEvent" || matches!(target.tag(), "startEvent" | "boundaryEvent") {
            let cause = "um fluxo não pode sair de um evento de fim nem entrar em um de início ou de borda";
            return self.reader.error(element, "invalid_flow", cause);
        }
        let is_event = |to: NodeIndex| matches!(self.nodes[to].kind, Kind::Catch(_));
        if source.tag() == "eventBasedGateway" && !to.is_none_or(is_event) {
            let cause = "um gateway de eventos só pode levar a eventos de captura e a tarefas de recebimento";
            self.reader.error::<()>(element, "invalid_flow", cause);
        }
        if source.tag() == "eventBasedGateway" && (skip.is_some() || !listeners.is_empty()) {
            let cause = "a saída de um gateway de eventos não aceita listeners nem skipExpression";
            self.reader.error::<()>(element, "unsupported_construct", cause);
        }
        let guard = self.guard(element, source).unwrap_or(Guard::Always);
        let skip = skip.filter(|_| source.tag() != "parallelGateway");
        let source = from?;
        let id = id.map_or_else(|| format!("{}#{position}", self.nodes[source].id).into(), Into::into);
        // A refused target has no node. The model will not run, but its source must not seem to lack an exit.
        self.connect(source, Flow { id, target: to.unwrap_or(source), guard, skip, listeners });
        Some(())
    }

    pub(super) fn connect(&mut self, source: NodeIndex, flow: Flow) {
        self.nodes[flow.target].incoming.push((flow.id.clone(), source));
        self.nodes[source].outgoing.push(flow);
    }

    fn guard(&mut self, flow: Element<'x>, source: Element<'x>) -> Option<Guard> {
        let condition = flow.child("conditionExpression").filter(|it| it.text().is_some());
        let is_default = flow.attribute("id").is_some_and(|id| source.attribute("default") == Some(id));
        let takes_all = matches!(source.tag(), "parallelGateway" | "eventBasedGateway");
        if is_default || takes_all {
            if condition.is_some() {
                let cause = "a condição de um fluxo padrão ou da saída de um gateway paralelo ou de eventos é ignorada";
                self.reader.warn(flow, "ignored_condition", cause);
            }
            return (!takes_all).then_some(Guard::Otherwise);
        }
        self.reader.condition(condition?).map(Guard::When)
    }
}
