//! A compiled process: a flat list of nodes that point at each other by position.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_expr::Expression;

use super::elements::Kind;
use super::elements::data_object::DataObjects;
use super::elements::listeners::Listeners;
use super::elements::repetition::Repetition;
use super::flow::Flow;
use crate::Failure;

/// A position in [`Model::nodes`]. Never stored, so that the compiler may change under running instances.
pub(super) type NodeIndex = usize;

#[derive(Debug)]
pub struct Model {
    pub(super) key: String,
    pub(super) name: Option<String>,
    pub(super) documentation: Option<String>,
    pub(super) body: Body,
    pub(super) listeners: Listeners,
    pub(super) nodes: Vec<Node>,
    pub(super) by_id: HashMap<Arc<str>, NodeIndex>,
}

/// What a process and a subprocess have in common.
#[derive(Debug, Default)]
pub(super) struct Body {
    pub(super) start: NodeIndex,
    /// The start events of its event subprocesses.
    pub(super) handlers: Vec<NodeIndex>,
    pub(super) data: DataObjects,
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) id: Arc<str>,
    pub(super) name: Option<String>,
    pub(super) tag: &'static str,
    pub(super) kind: Kind,
    /// In file order, which is the order in which Flowable tries and takes them.
    pub(super) outgoing: Vec<Flow>,
    /// Each flow's id and source.
    pub(super) incoming: Vec<(Arc<str>, NodeIndex)>,
    pub(super) boundaries: Vec<NodeIndex>,
    /// The activity of a boundary event, or the event subprocess of a start event.
    pub(super) host: Option<NodeIndex>,
    /// The activity that undoes this one.
    pub(super) compensation: Option<NodeIndex>,
    pub(super) listeners: Listeners,
    pub(super) repetition: Option<Repetition>,
    pub(super) skip: Option<Box<Expression>>,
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
    pub(super) fn node(&self, id: &Arc<str>) -> Result<&Node, Failure> {
        self.find(id).ok_or_else(|| mismatch(id))
    }

    pub(super) fn each<'a>(&'a self, indexes: &'a [NodeIndex]) -> impl Iterator<Item = &'a Node> + Clone {
        indexes.iter().map(|index| &self.nodes[*index])
    }
}

/// The state was made by another model.
pub(super) fn mismatch(element: &Arc<str>) -> Failure {
    Failure::at(element, "model_mismatch", "a instância não corresponde a esta versão do modelo")
}
