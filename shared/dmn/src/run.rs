//! One evaluation: its limits, the names that it sees, and the order of its decisions.

use std::collections::{HashMap, HashSet};

use esteira_expr::{Budget, Environment, Reach, excerpt, weigh};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::feel::ast::Node;
use crate::feel::value::{Members, Name, OVERHEAD, Value};
use crate::juel::Overlay;
use crate::model::{Element, Logic, Model};
use crate::table::Answer;
use crate::{MatchedRule, Outcome, Problem, decision_place};

/// Of expressions, calls and required decisions together. Evaluation recurses on this and on how values nest.
const MAX_DEPTH: usize = 200;
const MAX_VALUE_DEPTH: usize = 64;
const MAX_VALUE_WEIGHT: usize = 4 << 20;

pub(crate) struct Run<'a> {
    pub(crate) model: &'a Model,
    pub(crate) budget: &'a mut Budget,
    pub(crate) variables: Overlay<'a>,
    /// The innermost is the last.
    pub(crate) locals: Vec<(Name, Value)>,
    scope: Scope,
    depth: usize,
    /// Once it is set nothing more is evaluated.
    failure: Option<Problem>,
    matched_rules: Vec<MatchedRule>,
    /// A table's number and a rule's: one that is consulted in a loop is listed once.
    matched: HashSet<(usize, usize)>,
}

/// What is known at the top level. A service that is called as a function starts with a new one.
#[derive(Default)]
struct Scope {
    /// Decisions' results by their variables' names, functions, and a service's arguments.
    globals: HashMap<Name, Value>,
    /// Required decisions' results by key and by output name.
    shared: HashMap<Name, Value>,
    /// The caller's variables that have been read.
    inputs: HashMap<Name, Value>,
    answers: HashMap<usize, Answer>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(model: &'a Model, inputs: &'a dyn Environment, budget: &'a mut Budget) -> Self {
        Self {
            model,
            budget,
            variables: Overlay::new(inputs),
            locals: Vec::new(),
            scope: Scope::default(),
            depth: 0,
            failure: None,
            matched_rules: Vec::new(),
            matched: HashSet::new(),
        }
    }

    pub(crate) fn finish(mut self, index: usize) -> Result<Outcome, Problem> {
        let element = &self.model.elements[index];
        self.decide(index);
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let outputs = if let Logic::Service(_) = element.logic { element.required.as_slice() } else { &[index] };
        let answer = |index: &usize| Some((&self.model.elements[*index], self.scope.answers.get(index)?));
        let value = answer(&index).map(|(_, answer)| answer.value.to_json()).unwrap_or_default();
        Ok(Outcome::new(element, value, &Vec::from_iter(outputs.iter().filter_map(answer)), self.matched_rules))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.variables.now()
    }

    pub(crate) fn zone(&self) -> &'a TimeZone {
        self.variables.inputs.zone()
    }

    pub(crate) fn fail<T>(&mut self, code: &'static str, message: impl Into<String>) -> Option<T> {
        self.failure.get_or_insert_with(|| Problem::new(code, message));
        None
    }

    pub(crate) fn check<T>(&mut self, result: Result<T, esteira_expr::Error>) -> Option<T> {
        result.map_or_else(|error| self.fail(error.code, error.message), Some)
    }

    /// Does `work`, and says where it was if it fails.
    pub(crate) fn at<T>(&mut self, place: impl FnOnce() -> String, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(0)?;
        let result = work(self);
        if self.failure.is_none() {
            return Some(result);
        }
        // Only the innermost places, however deep the calls were.
        self.failure = self.failure.take().map(|it| if it.message.len() < 1_000 { it.at(&place()) } else { it });
        None
    }

    pub(crate) fn spend(&mut self, amount: usize) -> Option<()> {
        if self.failure.is_some() {
            return None;
        }
        let spent = self.budget.spend(amount);
        self.check(spent)
    }

    pub(crate) fn descend<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.spend(OVERHEAD)?;
        if self.depth == MAX_DEPTH {
            return self.fail("decision_too_deep", "há chamadas ou decisões demais, umas dentro das outras");
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Pays for a value that was just made, which must be within the limits.
    pub(crate) fn keep(&mut self, value: Value) -> Option<Value> {
        if value.weight() > MAX_VALUE_WEIGHT || value.depth() > MAX_VALUE_DEPTH {
            let limits = format!("{} MB ou de {MAX_VALUE_DEPTH} níveis", MAX_VALUE_WEIGHT >> 20);
            return self.fail("value_too_large", format!("um valor passa do limite de {limits}"));
        }
        self.spend(match &value {
            Value::List(items) => items.len() * size_of::<Value>(),
            Value::Context(members) => (members.len() + 8) * size_of::<(Name, Value)>(),
            other => other.weight(),
        })?;
        Some(value)
    }

    pub(crate) fn record(&mut self, table: usize, rule: usize, matched: impl FnOnce() -> MatchedRule) {
        if self.matched.insert((table, rule)) {
            self.matched_rules.push(matched());
        }
    }

    /// A decision's result, a function or an input.
    pub(crate) fn global(&mut self, name: &Name) -> Option<Value> {
        if let Some(value) = self.scope.globals.get(name) {
            return Some(value.clone());
        }
        if let Some(function) = self.model.functions.get(name) {
            let value = self.value(function);
            self.scope.globals.insert(name.clone(), value.clone());
            return Some(value);
        }
        // A caller's variable stands for a result only where the file declares it as an input.
        match self.scope.shared.get(name).cloned() {
            Some(result) if !self.model.inputs.contains_key(name) => Some(result),
            result => self.input(name).or(result),
        }
    }

    fn input(&mut self, name: &Name) -> Option<Value> {
        if let Some(value) = self.scope.inputs.get(name) {
            return Some(value.clone());
        }
        let json = self.variables.inputs.variable(name, Reach::Nearest)?;
        let paid = weigh(json, usize::MAX).and_then(|weight| self.budget.spend(weight));
        let value = paid.map(|()| Value::from_json(json));
        let mut value = self.check(value)?;
        if let Some(wanted) = self.model.inputs.get(name) {
            value = self.at(|| format!("entrada '{}'", excerpt(name)), |run| run.admit(value, wanted))??;
        }
        self.scope.inputs.insert(name.clone(), value.clone());
        Some(value)
    }

    fn decide(&mut self, index: usize) -> Option<Value> {
        self.spend(OVERHEAD)?;
        if let Some(answer) = self.scope.answers.get(&index) {
            return Some(answer.value.clone());
        }
        let element = &self.model.elements[index];
        if let Logic::Service(given) = &element.logic {
            self.at(|| decision_place(&element.key), |run| run.receive(given))?;
        }
        for required in &element.required {
            self.descend(|run| run.decide(*required))?;
            self.share(*required)?;
        }
        let answer = self.at(|| decision_place(&element.key), |run| run.answer(element))??;
        let value = answer.value.clone();
        self.scope.globals.insert(element.variable.clone(), value.clone());
        self.scope.answers.insert(index, answer);
        Some(value)
    }

    fn answer(&mut self, element: &Element) -> Option<Answer> {
        let mut answer = match &element.logic {
            Logic::Expression(Node::Table(table)) => self.consult(table)?,
            Logic::Expression(node) => self.value(node).into(),
            Logic::Service(_) => self.outputs(element)?.into(),
            Logic::Missing => return self.fail("decision_without_logic", "não há tabela nem expressão para avaliar"),
        };
        answer.value = self.fit(answer.value, &element.result).unwrap_or_default();
        Some(answer)
    }

    /// Takes these decisions' results from the inputs.
    fn receive(&mut self, given: &[usize]) {
        for index in given {
            let value = self.global(&self.model.elements[*index].variable).unwrap_or_default();
            self.scope.answers.insert(*index, value.into());
        }
    }

    /// Lets later decisions also read a result as they do in Flowable and Camunda: by key, and by output name.
    fn share(&mut self, index: usize) -> Option<()> {
        let (element, answer) = (&self.model.elements[index], self.scope.answers.get(&index)?);
        let (value, rows, columns) = (answer.value.clone(), answer.rows_or_value(element), answer.columns(element));
        self.spend(value.weight().saturating_mul(2).saturating_add(OVERHEAD * columns.len()))?;
        self.variables.own.insert(element.key.to_string(), value.to_json());
        self.variables.own.extend(rows.into_iter().flatten());
        self.scope.shared.insert(element.key.clone(), value);
        self.scope.shared.extend(columns);
        Some(())
    }

    fn outputs(&mut self, service: &Element) -> Option<Value> {
        if let [only] = service.required[..] {
            return self.decide(only);
        }
        let output = |index: &usize| Some((self.model.elements[*index].variable.clone(), self.decide(*index)?));
        let members: Members = service.required.iter().map(output).collect::<Option<_>>()?;
        self.keep(members.into())
    }

    pub(crate) fn call_service(&mut self, index: usize) -> Option<Value> {
        let arguments = std::mem::take(&mut self.locals).into_iter().collect();
        let outer = std::mem::replace(&mut self.scope, Scope { globals: arguments, ..Scope::default() });
        let value = self.decide(index);
        self.scope = outer;
        value
    }
}
