//! The script task. A JUEL script is an expression, so it runs as a service task does.

use esteira_expr::{Reach, excerpt};

use super::Kind;
use super::service_task::{ServiceTask, read_result_variable};
use crate::bpmn::read::{Element, Reader};

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let script = element.child("script").and_then(Element::text);
    let source = juel(reader, element, element.attribute("scriptFormat"), script)?;
    let result = read_result_variable(reader, element).map(|name| (name, Reach::Nearest));
    Some(Kind::ServiceTask(ServiceTask { expression: reader.expression(element, &source)?, result }))
}

/// A script's text, if it is in JUEL, which is also Flowable's default.
pub(super) fn juel(reader: &mut Reader, at: Element, language: Option<&str>, text: Option<String>) -> Option<String> {
    if let Some(other) = language.filter(|it| !it.eq_ignore_ascii_case("juel")) {
        let cause =
            format!("scripts em {} não são suportados; use JUEL ou um bot (flowable:type=\"bot\")", excerpt(other));
        return reader.error(at, "unsupported_construct", cause);
    }
    text.or_else(|| reader.error(at, "missing_attribute", "o script está vazio"))
}
