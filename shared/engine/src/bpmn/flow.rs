//! Sequence flows, and which of them a token takes.

use std::sync::Arc;

use esteira_expr::{Expression, excerpt};
use serde_json::Value;

use super::elements::Kind;
use super::model::NodeIndex;
use super::run::{Path, Run};
use crate::Failure;

#[derive(Debug)]
pub(super) struct Flow {
    pub(super) id: Arc<str>,
    pub(super) target: NodeIndex,
    pub(super) guard: Guard,
}

#[derive(Debug)]
pub(super) enum Guard {
    Always,
    When(Expression),
    /// The default flow.
    Otherwise,
}

/// Takes every flow that is open, or only the first after an exclusive gateway. With no flow the path ends.
pub(super) fn leave<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
    let node = path.node;
    let (mut first, mut others, mut default) = (None, Vec::new(), None);
    for flow in &node.outgoing {
        let is_open = match &flow.guard {
            Guard::Always => true,
            Guard::When(condition) => holds(run, &mut path, flow, condition)?,
            Guard::Otherwise => {
                default = Some(flow);
                false
            }
        };
        if is_open && first.is_some() {
            others.push(flow);
        } else if is_open {
            first = Some(flow);
            if matches!(node.kind, Kind::ExclusiveGateway) {
                break;
            }
        }
    }
    let Some(first) = first.or(default) else {
        let cause = "nenhuma condição de saída é verdadeira e não há fluxo padrão";
        return if node.outgoing.is_empty() { Ok(()) } else { Err(Failure::at(&node.id, "no_outgoing_flow", cause)) };
    };
    // As in Flowable, the first branch is the same execution and keeps its local variables.
    let (scope, nodes) = (path.scope, &run.model.nodes);
    run.enter(Path { node: &nodes[first.target], ..path }, Some(first))?;
    others.into_iter().try_for_each(|flow| run.enter(Path::new(&nodes[flow.target], scope), Some(flow)))
}

fn holds<'a>(run: &mut Run<'a>, path: &mut Path<'a>, flow: &Flow, condition: &Expression) -> Result<bool, Failure> {
    match run.evaluate_for(&flow.id, path, condition)? {
        Value::Bool(truth) => Ok(truth),
        other => {
            let (source, result) = (excerpt(condition.source()), other.to_string());
            let cause = format!("a condição {source} resultou em {}, e não em true ou false", excerpt(&result));
            Err(Failure::at(&flow.id, "condition_not_boolean", cause))
        }
    }
}
