//! The service task that evaluates an expression.

use esteira_expr::{Expression, Reach, excerpt};

use super::{Kind, bot_task};
use crate::Failure;
use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};

#[derive(Debug)]
pub(crate) struct ServiceTask {
    pub(super) expression: Expression,
    pub(super) result: Option<(String, Reach)>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let refusal = match reader.setting(element, "type") {
        Some("bot") => return bot_task::read(reader, element),
        Some(other) => Some(format!("flowable:type=\"{}\" não é suportado", excerpt(other))),
        None => ["class", "delegateExpression"].into_iter().find_map(|name| {
            reader
                .setting(element, name)
                .map(|_| format!("flowable:{name} precisa de Java, que o servidor não executa"))
        }),
    };
    let (None, Some(source)) = (&refusal, reader.setting(element, "expression")) else {
        let refusal = refusal.as_deref().unwrap_or("a tarefa de serviço não diz o que executar");
        let cause = format!("{refusal}; use flowable:expression ou um bot (flowable:type=\"bot\")");
        return reader.error(element, "unsupported_construct", cause);
    };
    let reach = if reader.flag(element, "useLocalScopeForResultVariable") { Reach::Local } else { Reach::Nearest };
    let result = read_result_variable(reader, element).map(|name| (name, reach));
    Some(Kind::ServiceTask(ServiceTask { expression: reader.expression(element, source)?, result }))
}

pub(super) fn read_result_variable<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<String> {
    let name = reader.setting(element, "resultVariableName").or(reader.setting(element, "resultVariable"))?;
    reader.variable_name(element, name)
}

impl ServiceTask {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let value = run.evaluate(&mut path, &self.expression)?;
        if let Some((name, reach)) = &self.result {
            run.set_variable(&mut path, name, value, *reach);
        }
        run.pass(path);
        Ok(())
    }
}
