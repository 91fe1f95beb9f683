//! What a model can have evaluated: a JUEL expression or a script.

use esteira_expr::{Budget, Environment, Error, Expression, HostFunction, Reach, Script};
use serde_json::Value;

use crate::run::{Path, Run};
use crate::{Failure, ModelKind};

/// What `Environment::call` answers.
pub(crate) fn functions(kind: ModelKind) -> &'static [HostFunction] {
    const TASK: HostFunction = HostFunction { name: "task:get", arguments: 1..=1 };
    match kind {
        ModelKind::Bpmn => &[TASK],
        ModelKind::Cmmn => &[
            TASK,
            HostFunction { name: "cmmn:isStageCompletable", arguments: 0..=0 },
            HostFunction { name: "cmmn:isPlanItemCompleted", arguments: 0..=0 },
        ],
    }
}

#[derive(Debug)]
pub(crate) enum Code {
    Juel(Expression),
    JavaScript(Script),
}

pub(crate) trait Evaluable {
    fn evaluate(&self, environment: &mut dyn Environment, budget: &mut Budget) -> Result<Value, Error>;
    fn source(&self) -> &str;
}

impl Evaluable for Expression {
    fn evaluate(&self, environment: &mut dyn Environment, budget: &mut Budget) -> Result<Value, Error> {
        self.evaluate(environment, budget)
    }

    fn source(&self) -> &str {
        self.source()
    }
}

impl Evaluable for Code {
    fn evaluate(&self, environment: &mut dyn Environment, budget: &mut Budget) -> Result<Value, Error> {
        match self {
            Self::Juel(expression) => expression.evaluate(environment, budget),
            Self::JavaScript(script) => script.evaluate(environment, budget),
        }
    }

    fn source(&self) -> &str {
        match self {
            Self::Juel(expression) => expression.source(),
            Self::JavaScript(script) => script.source(),
        }
    }
}

/// Code that runs for its effect: a task's, or a listener's.
#[derive(Debug)]
pub(crate) struct Action {
    pub(crate) code: Code,
    /// The variable that gets its value.
    pub(crate) result: Option<(String, Reach)>,
    /// What a listener listens for.
    pub(crate) event: Option<&'static str>,
}

impl Action {
    /// A failure names `element`.
    pub(crate) fn run<'a>(
        &self,
        run: &mut Run<'a>,
        element: &std::sync::Arc<str>,
        path: &mut Path<'a>,
    ) -> Result<(), Failure> {
        run.scratch.event = self.event;
        let value = run.evaluate_for(element, path, &self.code);
        run.scratch.event = None;
        let value = value?;
        self.result.as_ref().map_or(Ok(()), |(name, reach)| run.set_variable(path, name, value, *reach))
    }
}
