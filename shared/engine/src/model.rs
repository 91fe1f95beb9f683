//! A compiled process or case: a flat list of nodes that point at each other by position.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_expr::Expression;
use serde::{Deserialize, Serialize};

use crate::bpmn::elements::data_object::DataObjects;
use crate::bpmn::elements::repetition::Repetition;
use crate::bpmn::flow::Flow;
use crate::cmmn::Plan;
use crate::elements::Kind;
use crate::elements::listeners::Listeners;
use crate::job::Jobs;
use crate::read::{Element, Reader};
use crate::{BotName, Failure};

/// A position in [`Model::nodes`]. Never stored, so that the compiler may change under running instances.
pub(crate) type NodeIndex = usize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelKind {
    #[default]
    Bpmn,
    Cmmn,
}

impl ModelKind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Bpmn => "o processo",
            Self::Cmmn => "o caso",
        }
    }
}

#[derive(Debug)]
pub struct Model {
    pub(crate) kind: ModelKind,
    pub(crate) key: String,
    pub(crate) name: Option<String>,
    pub(crate) documentation: Option<String>,
    pub(crate) body: Body,
    /// Every element at which an instance can begin.
    pub(crate) starts: Vec<NodeIndex>,
    pub(crate) watches_variables: bool,
    /// A step in it may fail with a `Need`.
    pub(crate) uses_library: bool,
    pub(crate) has_scripts: bool,
    pub(crate) listeners: Listeners,
    pub(crate) nodes: Vec<Node>,
    pub(crate) by_id: HashMap<Arc<str>, NodeIndex>,
    /// Of a case.
    pub(crate) plan: Option<Box<Plan>>,
}

/// What a process and a subprocess have in common.
#[derive(Debug, Default)]
pub(crate) struct Body {
    pub(crate) start: NodeIndex,
    /// The start events of its event subprocesses.
    pub(crate) handlers: Vec<NodeIndex>,
    pub(crate) data: DataObjects,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) id: Arc<str>,
    pub(crate) name: Option<String>,
    pub(crate) tag: &'static str,
    pub(crate) kind: Kind,
    /// In file order, which is the order in which Flowable tries and takes them.
    pub(crate) outgoing: Vec<Flow>,
    /// Each flow's id and source.
    pub(crate) incoming: Vec<(Arc<str>, NodeIndex)>,
    pub(crate) boundaries: Vec<NodeIndex>,
    /// The activity of a boundary event, or the event subprocess of a start event.
    pub(crate) host: Option<NodeIndex>,
    /// The activity that undoes this one.
    pub(crate) compensation: Option<NodeIndex>,
    pub(crate) listeners: Listeners,
    pub(crate) repetition: Option<Repetition>,
    pub(crate) skip: Option<Box<Expression>>,
    pub(crate) jobs: Jobs,
    pub(crate) quantities: Quantities,
}

/// How many tokens an activity takes to start, and how many it gives each outgoing flow.
#[derive(Debug)]
pub(crate) struct Quantities {
    pub(crate) start: u32,
    pub(crate) completion: u32,
}

impl Node {
    /// One that is joined to nothing.
    pub(crate) fn new(id: Arc<str>, element: Element, tag: &'static str, kind: Kind) -> Self {
        Self {
            id,
            name: element.attribute("name").map(str::to_owned),
            tag,
            kind,
            outgoing: Vec::new(),
            incoming: Vec::new(),
            boundaries: Vec::new(),
            host: None,
            compensation: None,
            listeners: Listeners::default(),
            repetition: None,
            skip: None,
            jobs: Jobs::default(),
            quantities: Quantities { start: 1, completion: 1 },
        }
    }
}

impl Model {
    /// What follows from the nodes that `reader` has just read of `element`.
    pub(crate) fn of(reader: &mut Reader, element: Element, kind: ModelKind, key: String, nodes: Vec<Node>) -> Self {
        Self {
            kind,
            key,
            name: element.attribute("name").map(str::to_owned),
            documentation: element.documentation(),
            body: Body::default(),
            starts: Vec::new(),
            watches_variables: std::mem::take(&mut reader.watches_variables),
            has_scripts: reader.has_scripts,
            uses_library: nodes.iter().any(|node| node.kind.uses_library()),
            listeners: Listeners::default(),
            by_id: nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), index)).collect(),
            nodes,
            plan: None,
        }
    }

    pub fn kind(&self) -> ModelKind {
        self.kind
    }

    pub fn uses_library(&self) -> bool {
        self.uses_library
    }

    /// A step in it may take seconds.
    pub fn has_scripts(&self) -> bool {
        self.has_scripts
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn documentation(&self) -> Option<&str> {
        self.documentation.as_deref()
    }

    pub fn start_form_key(&self) -> Option<&str> {
        match &self.nodes.get(self.body.start)?.kind {
            Kind::Start(start) => start.form_key.as_deref(),
            _ => self.plan.as_ref()?.form_key.as_deref(),
        }
    }

    pub fn element_name(&self, id: &str) -> Option<&str> {
        self.find(id)?.name.as_deref()
    }

    /// The XML element's name, such as `userTask`.
    pub fn element_type(&self, id: &str) -> Option<&'static str> {
        Some(self.find(id)?.tag)
    }

    /// The Java classes and beans that it names, each with its element.
    pub fn delegates(&self) -> impl Iterator<Item = (&str, &str)> {
        self.nodes.iter().filter_map(|node| match &node.kind {
            Kind::BotTask(task) if task.named_as == BotName::Delegate => Some((&*node.id, task.bot.source())),
            _ => None,
        })
    }

    fn find(&self, id: &str) -> Option<&Node> {
        self.nodes.get(*self.by_id.get(id)?)
    }

    /// The node that a stored token names.
    pub(crate) fn node(&self, id: &Arc<str>) -> Result<&Node, Failure> {
        self.find(id).ok_or_else(|| mismatch(id))
    }

    pub(crate) fn flow_into(&self, target: &Node, id: &str) -> Option<&Flow> {
        let (_, source) = target.incoming.iter().find(|(flow, _)| **flow == *id)?;
        self.nodes[*source].outgoing.iter().find(|flow| *flow.id == *id)
    }

    pub(crate) fn each<'a>(&'a self, indexes: &'a [NodeIndex]) -> impl Iterator<Item = &'a Node> + Clone {
        indexes.iter().map(|index| &self.nodes[*index])
    }
}

/// The state was made by another model.
pub(crate) fn mismatch(element: &Arc<str>) -> Failure {
    Failure::at(element, "model_mismatch", "a instância não corresponde a esta versão do modelo")
}
