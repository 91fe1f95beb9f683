//! `flowable:variableAggregation`: a list with one object for each iteration of a repeated activity or plan item.

use esteira_expr::Expression;
use serde_json::Value;

use super::mapping::{self, Mapping};
use crate::evaluate::identifier;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::variables::storable;
use crate::{Failure, ModelKind, Variables};

#[derive(Debug)]
pub(crate) struct Aggregation {
    target: Expression,
    members: Vec<Mapping>,
    /// Whether the list can be read while the iterations run.
    pub(crate) has_overview: bool,
    pub(crate) is_transient: bool,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Aggregation> {
    let is_custom = ["class", "delegateExpression"].iter().any(|name| element.attribute(name).is_some());
    let is_transient = element.boolean("storeAsTransientVariable") == Some(true);
    if is_custom || is_transient && reader.kind == ModelKind::Bpmn {
        let cause = "uma agregação não aceita class, delegateExpression nem, em um processo, storeAsTransientVariable";
        return reader.error(element, "unsupported_construct", cause);
    }
    let Some(target) = element.attribute("target").or(element.attribute("targetExpression")) else {
        return reader.error(element, "missing_attribute", "a agregação precisa de target");
    };
    let members = element.children().filter(|it| it.tag() == "variable").chain(element.flowable_children("variable"));
    Some(Aggregation {
        target: reader.checked(element, target, identifier)?,
        members: members.filter_map(|member| mapping::read(reader, member)).collect(),
        has_overview: element.boolean("createOverviewVariable") == Some(true),
        is_transient,
    })
}

impl Aggregation {
    pub(crate) fn target<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<String, Failure> {
        let name = run.parsed(path, Some(&self.target), identifier)?;
        name.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "o destino da agregação ficou vazio"))
    }

    /// The object of the iteration that is ending on `path`.
    pub(crate) fn entry<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Value, Failure> {
        let mut entry: Variables = mapping::apply(run, path, &self.members)?;
        entry.retain(|_, value| !value.is_null());
        let entry = entry.into();
        storable(&entry).map_err(|error| Failure::at(&path.node.id, error.code, error))?;
        Ok(entry)
    }
}
