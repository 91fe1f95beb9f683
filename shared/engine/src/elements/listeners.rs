//! Execution and task listeners: expressions and scripts that run for their effect on variables.

use esteira_expr::{Reach, excerpt};

use crate::code::{Action, Code};
use crate::read::{Element, Reader};

#[derive(Debug, Default)]
pub(crate) struct Listeners {
    pub(crate) start: Vec<Action>,
    pub(crate) end: Vec<Action>,
}

#[derive(Debug, Default)]
pub(crate) struct TaskListeners {
    pub(crate) create: Vec<Action>,
    pub(crate) assignment: Vec<Action>,
    pub(crate) complete: Vec<Action>,
    /// When it goes, completed or not.
    pub(crate) delete: Vec<Action>,
}

pub(crate) fn of_element<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Listeners {
    let [start, end] = read(reader, element, "executionListener", ["start", "end"]);
    Listeners { start, end }
}

/// In the order in which they run.
pub(crate) fn of_flow<'x>(reader: &mut Reader<'x>, flow: Element<'x>) -> Vec<Action> {
    read(reader, flow, "executionListener", ["start", "take", "end"]).into_iter().flatten().collect()
}

pub(crate) fn of_task<'x>(reader: &mut Reader<'x>, task: Element<'x>) -> TaskListeners {
    let [create, assignment, complete, delete] =
        read(reader, task, "taskListener", ["create", "assignment", "complete", "delete"]);
    TaskListeners { create, assignment, complete, delete }
}

fn read<'x, const N: usize>(
    reader: &mut Reader<'x>,
    owner: Element<'x>,
    tag: &str,
    events: [&'static str; N],
) -> [Vec<Action>; N] {
    let mut lists = [const { Vec::new() }; N];
    for listener in reader.extensions(owner, tag) {
        let event = listener.attribute("event").unwrap_or(if owner.tag() == "sequenceFlow" { "take" } else { "" });
        let is_for = |known: &str| event == known || event == "all" && tag == "taskListener";
        if !events.into_iter().any(is_for) {
            let cause = format!("{tag} não aceita o evento '{}' aqui; use {}", excerpt(event), events.join(", "));
            reader.error::<()>(listener, "unsupported_construct", cause);
        }
        for (list, event) in lists.iter_mut().zip(events).filter(|(_, known)| is_for(known)) {
            let Some(action) = action(reader, listener) else { break };
            list.push(Action { event: Some(event), ..action });
        }
    }
    lists
}

pub(crate) fn action<'x>(reader: &mut Reader<'x>, listener: Element<'x>) -> Option<Action> {
    let script = listener.flowable_children("script").next();
    let needs_java = ["class", "delegateExpression", "onTransaction"].iter().any(|it| listener.attribute(it).is_some());
    match (listener.attribute("expression"), script) {
        (Some(source), _) if !needs_java => {
            Some(Action { code: Code::Juel(reader.expression(listener, source)?), result: None, event: None })
        }
        (None, Some(script)) if !needs_java => {
            let result = script.attribute("resultVariable").and_then(|name| reader.variable_name(listener, name));
            let code = reader.script(listener, script.attribute("language"), script.text())?;
            Some(Action { code, result: result.map(|name| (name, Reach::Nearest)), event: None })
        }
        _ => {
            let cause = format!("{} não executa Java; use uma expression ou um flowable:script", listener.tag());
            reader.error(listener, "unsupported_construct", cause)
        }
    }
}
