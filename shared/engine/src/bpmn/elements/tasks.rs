//! How BPMN writes the tasks that cases have too.

use super::throw_event;
use crate::ModelKind;
use crate::elements::{Kind, call_activity, script_task, service_task, user_task};
use crate::read::{Element, Reader};

/// Also a send or business rule task, which Flowable lets say what it does in the same ways.
pub(super) fn read_service<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let mut ways = ["type", "class", "delegateExpression", "expression"].into_iter();
    if element.attribute("messageRef").is_some() && ways.all(|name| reader.setting(element, name).is_none()) {
        return throw_event::read_send_task(reader, element);
    }
    service_task::read(reader, element)
}

pub(super) fn read_script<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let language = element.attribute("scriptFormat").or(element.attribute("scriptLanguage"));
    script_task::read(reader, element, language, element.child("script").and_then(Element::text))
}

pub(super) fn read_call_activity<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let Some(target) = element.reference("calledElement") else {
        return reader.error(element, "missing_attribute", "falta dizer qual processo é chamado (calledElement)");
    };
    if let Some(global) = reader.global_task(target) {
        return read_global_task(reader, global);
    }
    if reader.flag(element, "sameDeployment") && reader.root(target, "process").is_some() {
        let cause = "flowable:sameDeployment foi ignorado: a chamada usa a versão publicada do processo";
        reader.warn(element, "ignored_setting", cause);
    }
    call_activity::read(reader, element, ModelKind::Bpmn, target)
}

/// A call activity that names a global task is that task.
fn read_global_task<'x>(reader: &mut Reader<'x>, task: Element<'x>) -> Option<Kind> {
    let kind = match task.tag() {
        "globalScriptTask" => read_script(reader, task),
        "globalUserTask" => user_task::read(reader, task),
        "globalTask" | "globalManualTask" => Some(Kind::PassThrough),
        _ => reader.unsupported(task),
    };
    reader.report_leftovers(task);
    kind
}
