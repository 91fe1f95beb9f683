//! Execution and task listeners: expressions that are evaluated for their effect on variables.

use esteira_expr::{Expression, excerpt};

use super::script_task;
use crate::bpmn::read::{Element, Reader};

#[derive(Debug, Default)]
pub(crate) struct Listeners {
    pub(crate) start: Vec<Expression>,
    pub(crate) end: Vec<Expression>,
}

#[derive(Debug, Default)]
pub(super) struct TaskListeners {
    pub(super) create: Vec<Expression>,
    pub(super) assignment: Vec<Expression>,
    pub(super) complete: Vec<Expression>,
}

pub(crate) fn of_element<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Listeners {
    let [start, end] = read(reader, element, "executionListener", ["start", "end"]);
    Listeners { start, end }
}

/// In the order in which they run.
pub(crate) fn of_flow<'x>(reader: &mut Reader<'x>, flow: Element<'x>) -> Vec<Expression> {
    read(reader, flow, "executionListener", ["start", "take", "end"]).into_iter().flatten().collect()
}

pub(super) fn of_task<'x>(reader: &mut Reader<'x>, task: Element<'x>) -> TaskListeners {
    let [create, assignment, complete] = read(reader, task, "taskListener", ["create", "assignment", "complete"]);
    TaskListeners { create, assignment, complete }
}

fn read<'x, const N: usize>(
    reader: &mut Reader<'x>,
    owner: Element<'x>,
    tag: &str,
    events: [&str; N],
) -> [Vec<Expression>; N] {
    let mut lists = [const { Vec::new() }; N];
    for listener in reader.extensions(owner, tag) {
        let Some(expression) = action(reader, listener) else { continue };
        let event = listener.attribute("event").unwrap_or(if owner.tag() == "sequenceFlow" { "take" } else { "" });
        match events.iter().position(|known| *known == event) {
            Some(index) => lists[index].push(expression),
            None => {
                let cause = format!("{tag} não aceita o evento '{}' aqui; use {}", excerpt(event), events.join(", "));
                reader.error::<()>(listener, "unsupported_construct", cause);
            }
        }
    }
    lists
}

fn action<'x>(reader: &mut Reader<'x>, listener: Element<'x>) -> Option<Expression> {
    let script = listener.flowable_children("script").next();
    let needs_java = ["class", "delegateExpression", "onTransaction"].iter().any(|it| listener.attribute(it).is_some());
    let source = match (listener.attribute("expression"), script) {
        (Some(source), _) if !needs_java => source.to_owned(),
        (None, Some(script)) if !needs_java && script.attribute("resultVariable").is_none() => {
            script_task::juel(reader, listener, script.attribute("language"), script.text())?
        }
        _ => {
            let cause = format!("{} só executa uma expression ou um script JUEL sem resultVariable", listener.tag());
            return reader.error(listener, "unsupported_construct", cause);
        }
    };
    reader.expression(listener, &source)
}
