//! The service task: which connector it is, and the one that evaluates an expression.

use esteira_expr::Reach;

use super::connector::{self, EXPRESSION, Fields};
use super::{Kind, bot_task};
use crate::Failure;
use crate::bpmn::elements::throwing;
use crate::code::{Action, Code};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if let Some(name) = reader.setting(element, "type") {
        return connector::read(reader, element, name);
    }
    read_java(reader, element)
}

/// One with a class, a bean or an expression.
pub(crate) fn read_java<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if let Some(name) = reader.setting(element, "class").or_else(|| reader.setting(element, "delegateExpression")) {
        let bean = name.strip_prefix(['$', '#']).and_then(|it| it.strip_prefix('{')?.strip_suffix('}'));
        return bot_task::read_delegate(reader, element, bean.map_or(name, str::trim));
    }
    if reader.setting(element, "expression").is_some() {
        return connector::read(reader, element, EXPRESSION);
    }
    let cause = "a tarefa não diz o que executar; use flowable:expression ou um conector, como flowable:type=\"bot\"";
    reader.error(element, "unsupported_construct", cause)
}

pub(crate) fn read_expression<'x>(reader: &mut Reader<'x>, element: Element<'x>, _: &Fields<'x>) -> Option<Kind> {
    let source = reader.setting(element, "expression")?;
    let reach =
        match ["storeResultVariableAsTransient", "useLocalScopeForResultVariable"].map(|it| reader.flag(element, it)) {
            [true, true] => Reach::TransientLocal,
            [true, _] => Reach::Transient,
            [_, true] => Reach::Local,
            _ => Reach::Nearest,
        };
    let result = read_result_variable(reader, element).map(|name| (name, reach));
    Some(Kind::Action(Action { code: Code::Juel(reader.expression(element, source)?), result, event: None }))
}

pub(crate) fn read_result_variable<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<String> {
    let name = reader.setting(element, "resultVariableName").or(reader.setting(element, "resultVariable"))?;
    reader.variable_name(element, name)
}

pub(crate) fn enter<'a>(run: &mut Run<'a>, mut path: Path<'a>, action: &Action) -> Result<(), Failure> {
    let node = path.node;
    if let Err(failure) = action.run(run, &node.id, &mut path) {
        return throwing::throw_from_script(run, path, failure);
    }
    run.pass(path);
    Ok(())
}
