//! A compiled process: a flat list of nodes that point at each other by position.

use std::collections::HashMap;
use std::sync::Arc;

use super::elements::Kind;
use super::flow::Flow;
use crate::Failure;

/// A position in [`Model::nodes`]. Never stored, so that the compiler may change under running instances.
pub(super) type NodeIndex = usize;

#[derive(Debug)]
pub struct Model {
    pub(super) key: String,
    pub(super) name: Option<String>,
    pub(super) documentation: Option<String>,
    pub(super) start: NodeIndex,
    pub(super) nodes: Vec<Node>,
    pub(super) by_id: HashMap<Arc<str>, NodeIndex>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) id: Arc<str>,
    pub(super) name: Option<String>,
    pub(super) tag: &'static str,
    pub(super) kind: Kind,
    /// In file order, which is the order in which Flowable tries and takes them.
    pub(super) outgoing: Vec<Flow>,
    pub(super) incoming: usize,
    pub(super) boundaries: Vec<NodeIndex>,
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
        match &self.nodes.get(self.start)?.kind {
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

    pub(super) fn boundaries<'a>(&'a self, host: &'a Node) -> impl Iterator<Item = &'a Node> {
        host.boundaries.iter().map(|index| &self.nodes[*index])
    }
}

/// The state was made by another model.
pub(super) fn mismatch(element: &Arc<str>) -> Failure {
    Failure::at(element, "model_mismatch", "a instância não corresponde a esta versão do modelo")
}
