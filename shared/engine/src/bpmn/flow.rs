//! Sequence flows, and which of them a token takes.

use std::sync::Arc;

use esteira_expr::Expression;

use super::elements::skip;
use crate::Failure;
use crate::code::{Action, Code};
use crate::elements::Kind;
use crate::model::NodeIndex;
use crate::run::{Path, Run};

#[derive(Debug)]
pub(crate) struct Flow {
    pub(crate) id: Arc<str>,
    pub(crate) target: NodeIndex,
    pub(crate) guard: Guard,
    /// While skipping is on, it stands in for the guard.
    pub(crate) skip: Option<Box<Expression>>,
    pub(crate) listeners: Vec<Action>,
}

#[derive(Debug)]
pub(crate) enum Guard {
    Always,
    When(Code),
    /// The default flow.
    Otherwise,
}

/// Takes every flow that is open. With no flow the path ends.
pub(crate) fn leave<'a>(run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
    let Some((first, others)) = choose(run, &mut path)? else { return Ok(()) };
    let (node, scope) = (path.node, path.scope);
    // As in Flowable, the first branch is the same execution and keeps its local variables.
    follow(run, path, first)?;
    let again = (1..node.quantities.completion).flat_map(|_| std::iter::once(&first).chain(&others));
    others.iter().chain(again).try_for_each(|flow| follow(run, Path::new(node, scope), flow))
}

pub(crate) fn follow<'a>(run: &mut Run<'a>, path: Path<'a>, flow: &'a Flow) -> Result<(), Failure> {
    run.enter(Path { node: &run.model_at(path.scope)?.nodes[flow.target], ..path }, Some(flow))
}

/// The first open flow, and the others. An exclusive gateway stops at the first.
pub(crate) fn choose<'a>(run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Option<(&'a Flow, Vec<&'a Flow>)>, Failure> {
    let node = path.node;
    let (mut first, mut others, mut default) = (None, Vec::new(), None);
    for flow in &node.outgoing {
        let skipped = flow.skip.as_ref().map(|it| skip::decide(run, &flow.id, path, it)).transpose()?.flatten();
        let is_open = match (&flow.guard, skipped) {
            (Guard::Otherwise, None | Some(false)) => {
                default = Some(flow);
                false
            }
            (_, Some(is_open)) => is_open,
            (Guard::Always, None) => true,
            (Guard::When(condition), None) => run.holds(&flow.id, path, condition)?,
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
        return if node.outgoing.is_empty() { Ok(None) } else { Err(Failure::at(&node.id, "no_outgoing_flow", cause)) };
    };
    Ok(Some((first, others)))
}
