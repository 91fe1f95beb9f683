//! A `source` or `sourceExpression` that is copied to a `target`.

use esteira_expr::Expression;

use crate::bpmn::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Failure, Variables};

#[derive(Debug)]
pub(super) struct Mapping {
    target: String,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Variable(String),
    Expression(Expression),
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, mapping: Element<'x>) -> Option<Mapping> {
    let missing = |what| format!("flowable:{} precisa de {what}", mapping.tag());
    if mapping.attribute("targetExpression").is_some() {
        return reader.error(mapping, "unsupported_construct", missing("um target fixo, e não de targetExpression"));
    }
    let variable = mapping.attribute("source");
    let source = match (mapping.attribute("sourceExpression"), variable) {
        (Some(text), _) => Source::Expression(reader.expression(mapping, text)?),
        (None, Some(name)) => Source::Variable(reader.variable_name(mapping, name)?),
        (None, None) => return reader.error(mapping, "missing_attribute", missing("source ou de sourceExpression")),
    };
    let Some(target) = mapping.attribute("target").or(variable) else {
        return reader.error(mapping, "missing_attribute", missing("target"));
    };
    Some(Mapping { target: reader.variable_name(mapping, target)?, source })
}

pub(super) fn apply<'a>(run: &mut Run<'a>, path: &mut Path<'a>, mappings: &[Mapping]) -> Result<Variables, Failure> {
    let mut values = Variables::new();
    for Mapping { target, source } in mappings {
        run.spend(path.node, target.len())?;
        let value = match source {
            Source::Variable(name) => run.copy_variable(path, name)?,
            Source::Expression(expression) => run.evaluate(path, expression)?,
        };
        values.insert(target.clone(), value);
    }
    Ok(values)
}
