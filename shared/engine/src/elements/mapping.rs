//! A `source` or `sourceExpression` that is copied to a `target`.

use esteira_expr::{Expression, Reach};

use crate::evaluate::variable_name;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Failure, Variables};

#[derive(Debug)]
pub(crate) struct Mapping {
    target: Expression,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Variable(String),
    Expression(Expression),
}

/// The extension elements of this name.
pub(crate) fn read_all<'x>(reader: &mut Reader<'x>, element: Element<'x>, tag: &str) -> Vec<Mapping> {
    reader.extensions(element, tag).into_iter().filter_map(|mapping| read(reader, mapping)).collect()
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, mapping: Element<'x>) -> Option<Mapping> {
    let missing = |what| format!("flowable:{} precisa de {what}", mapping.tag());
    let variable = mapping.attribute("source");
    let source = match (mapping.attribute("sourceExpression"), variable) {
        (Some(text), _) => Source::Expression(reader.expression(mapping, text)?),
        (None, Some(name)) => Source::Variable(reader.variable_name(mapping, name)?),
        (None, None) => return reader.error(mapping, "missing_attribute", missing("source ou de sourceExpression")),
    };
    let Some(target) = mapping.attribute("targetExpression").or(mapping.attribute("target")).or(variable) else {
        return reader.error(mapping, "missing_attribute", missing("target"));
    };
    for name in ["sourceType", "targetType", "transient"].into_iter().filter(|it| mapping.attribute(it).is_some()) {
        let cause = format!("{name} foi ignorado: o valor é copiado como está e fica guardado");
        reader.warn(mapping, "ignored_setting", cause);
    }
    Some(Mapping { target: reader.checked(mapping, target, variable_name)?, source })
}

impl Mapping {
    pub(crate) fn of_expression(target: Expression, source: Expression) -> Self {
        Self { target, source: Source::Expression(source) }
    }
}

pub(crate) fn apply<'a>(run: &mut Run<'a>, path: &mut Path<'a>, mappings: &[Mapping]) -> Result<Variables, Failure> {
    apply_within(run, path, mappings, Reach::Nearest)
}

/// For what came from outside. A `source` that is not in it is null, and never a stale variable of that name.
pub(crate) fn apply_to<'a>(
    run: &mut Run<'a>,
    path: Path<'a>,
    payload: Variables,
    mappings: &[Mapping],
) -> Result<Variables, Failure> {
    apply_within(run, &mut Path { locals: payload, ..path }, mappings, Reach::Local)
}

fn apply_within<'a>(
    run: &mut Run<'a>,
    path: &mut Path<'a>,
    mappings: &[Mapping],
    reach: Reach,
) -> Result<Variables, Failure> {
    let mut values = Variables::new();
    for Mapping { target, source } in mappings {
        let value = match source {
            Source::Variable(name) => run.copy_variable(path, name, reach)?,
            Source::Expression(expression) => run.evaluate(path, expression)?,
        };
        let target = run.parsed(path, Some(target), variable_name)?;
        let target = target.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "um target ficou vazio"))?;
        run.spend(path.node, target.len())?;
        values.insert(target, value);
    }
    Ok(values)
}
