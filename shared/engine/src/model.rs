//! A compiled process: a flat list of nodes that point at each other by position.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_expr::Expression;

use crate::Failure;
use crate::bpmn::elements::Kind;
use crate::bpmn::elements::data_object::DataObjects;
use crate::bpmn::elements::listeners::Listeners;
use crate::bpmn::elements::repetition::Repetition;
use crate::bpmn::flow::Flow;

/// A position in [`Model::nodes`]. Never stored, so that the compiler may change under running instances.
pub(crate) type NodeIndex = usize;

#[derive(Debug)]
pub struct Model {
    pub(crate) key: String,
    pub(crate) name: Option<String>,
    pub(crate) documentation: Option<String>,
    pub(crate) body: Body,
    pub(crate) listeners: Listeners,
    pub(crate) nodes: Vec<Node>,
    pub(crate) by_id: HashMap<Arc<str>, NodeIndex>,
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
}

impl Model {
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
            _ => None,
        }
    }

    pub fn element_name(&self, id: &str) -> Option<&str> {
        self.find(id)?.name.as_deref()
    }

    /// The XML element's name, such as `userTask`.
    pub fn element_type(&self, id: &str) -> Option<&'static str> {
        Some(self.find(id)?.tag)
    }

    /// Where a bot step leaves its run's result.
    pub fn result_variable(&self, id: &str) -> Option<&str> {
        if let Kind::BotTask(task) = &self.find(id)?.kind { task.result_variable.as_deref() } else { None }
    }

    fn find(&self, id: &str) -> Option<&Node> {
        self.nodes.get(*self.by_id.get(id)?)
    }

    /// The node that a stored token names.
    pub(crate) fn node(&self, id: &Arc<str>) -> Result<&Node, Failure> {
        self.find(id).ok_or_else(|| mismatch(id))
    }

    pub(crate) fn each<'a>(&'a self, indexes: &'a [NodeIndex]) -> impl Iterator<Item = &'a Node> + Clone {
        indexes.iter().map(|index| &self.nodes[*index])
    }
}

/// The state was made by another model.
pub(crate) fn mismatch(element: &Arc<str>) -> Failure {
    Failure::at(element, "model_mismatch", "a instância não corresponde a esta versão do modelo")
}
