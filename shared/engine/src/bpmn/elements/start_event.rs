//! Start events.

use esteira_expr::Reach;

use super::{Kind, catching};
use crate::bpmn::read::{Element, Reader};
use crate::evaluate::identifier;
use crate::run::{Path, Run};

#[derive(Debug)]
pub(crate) struct StartEvent {
    pub(crate) form_key: Option<String>,
    /// The variable that gets the id of whoever started the instance.
    initiator: Option<String>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if element.parent().is_some_and(Element::is_event_subprocess) {
        let definition = reader.required_event_definition(element)?;
        let interrupts = element.boolean("isInterrupting").unwrap_or(true);
        return catching::read(reader, definition, interrupts).map(Kind::EventStart);
    }
    if let Some(definition) = reader.event_definition(element) {
        return reader.unsupported(definition);
    }
    let form_key = reader.setting(element, "formKey").and_then(|key| reader.valid(element, identifier(key)));
    let initiator = reader.setting(element, "initiator").and_then(|name| reader.variable_name(element, name));
    // Flowable ignores an initiator inside a subprocess, where it would name whoever acted last.
    let starts_process = element.parent().is_some_and(|parent| parent.tag() == "process");
    Some(Kind::Start(StartEvent { form_key, initiator: initiator.filter(|_| starts_process) }))
}

impl StartEvent {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) {
        if let Some(name) = &self.initiator {
            run.set_variable(&mut path, name, run.context.user_id.into(), Reach::Nearest);
        }
        run.pass(path);
    }
}
