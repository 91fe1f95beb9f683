//! A compiled file.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_expr::{Budget, Environment};

use crate::feel::ast::Node;
use crate::feel::types::Type;
use crate::feel::value::Name;
use crate::run::Run;
use crate::table::Table;
use crate::{Outcome, Problem};

#[derive(Debug, Default)]
pub(crate) struct Model {
    pub(crate) elements: Vec<Element>,
    /// The business knowledge models, and the decision services as functions.
    pub(crate) functions: HashMap<Name, Node>,
    pub(crate) inputs: HashMap<Name, Type>,
    pub(crate) types: HashMap<Name, Type>,
    /// A `for` builds its `partial` only if something may read it.
    pub(crate) mentions_partial: bool,
    /// Camunda 7 has one type, `date`, for dates with and without a time.
    pub(crate) dates_may_have_times: bool,
}

/// A decision or a decision service. Others refer to it by its position.
#[derive(Debug)]
pub(crate) struct Element {
    pub(crate) key: Name,
    pub(crate) name: Option<String>,
    /// What expressions call its result.
    pub(crate) variable: Name,
    pub(crate) result: Type,
    /// Evaluated first. Those of a service are its outputs.
    pub(crate) required: Vec<usize>,
    pub(crate) logic: Logic,
}

impl Element {
    pub(crate) fn table(&self) -> Option<&Table> {
        if let Logic::Expression(Node::Table(table)) = &self.logic { Some(table) } else { None }
    }
}

#[derive(Debug)]
pub(crate) enum Logic {
    Expression(Node),
    /// With the decisions whose results it is given instead of evaluating them.
    Service(Vec<usize>),
    /// Only drawn so far.
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Table,
    Expression,
    Service,
}

/// That of a table's cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Feel,
    Juel,
}

/// A decision or a decision service, ready to evaluate. Its clones share the compiled file.
#[derive(Debug, Clone)]
pub struct Decision {
    pub(crate) model: Arc<Model>,
    pub(crate) index: usize,
}

impl Decision {
    fn element(&self) -> &Element {
        &self.model.elements[self.index]
    }

    /// Its XML id.
    pub fn key(&self) -> &str {
        &self.element().key
    }

    pub fn name(&self) -> Option<&str> {
        self.element().name.as_deref()
    }

    pub fn kind(&self) -> Kind {
        match self.element().logic {
            Logic::Expression(Node::Table(_)) => Kind::Table,
            Logic::Expression(_) | Logic::Missing => Kind::Expression,
            Logic::Service(_) => Kind::Service,
        }
    }

    /// `None` unless it is a table.
    pub fn language(&self) -> Option<Language> {
        self.element().table().map(|table| if table.is_juel { Language::Juel } else { Language::Feel })
    }

    /// Evaluates it after the decisions that it requires. It reads only the variables that it names, and changes none.
    pub fn evaluate(&self, inputs: &dyn Environment, budget: &mut Budget) -> Result<Outcome, Problem> {
        Run::new(&self.model, inputs, budget).finish(self.index).map_err(Problem::worded)
    }
}
