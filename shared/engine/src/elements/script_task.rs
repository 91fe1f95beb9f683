//! The script task, which runs as a service task with an expression does.

use esteira_expr::Reach;

use super::Kind;
use super::service_task::read_result_variable;
use crate::code::{Action, Code};
use crate::read::{Element, Reader};

pub(crate) fn read<'x>(
    reader: &mut Reader<'x>,
    element: Element<'x>,
    language: Option<&str>,
    text: Option<String>,
) -> Option<Kind> {
    let stores_globals = reader.flag(element, "autoStoreVariables");
    let code = match reader.script(element, language, text)? {
        Code::JavaScript(script) => Code::JavaScript(script.storing_globals(stores_globals)),
        juel => juel,
    };
    let result = read_result_variable(reader, element).map(|name| (name, Reach::Nearest));
    Some(Kind::Action(Action { code, result, event: None }))
}
