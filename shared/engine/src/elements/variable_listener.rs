//! Flowable's variable listener events. They look at a step's changes once its tokens are at rest.

use std::collections::HashMap;

use esteira_expr::excerpt;

use super::catching::{self, Trigger};
use crate::read::{Element, Reader};
use crate::run::Run;
use crate::variables::ChangeKind;
use crate::{Failure, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct VariableListener {
    pub(crate) name: String,
    pub(crate) kinds: &'static [ChangeKind],
}

pub(crate) fn read<'x>(
    reader: &mut Reader<'x>,
    at: Element<'x>,
    name: Option<&str>,
    kind: Option<&str>,
) -> Option<VariableListener> {
    use ChangeKind::{Create, Delete, Update};
    let kinds: &[_] = match kind.unwrap_or("all") {
        "all" => &[Create, Update, Delete],
        "create" => &[Create],
        "update" => &[Update],
        "update-create" => &[Create, Update],
        "delete" => &[Delete],
        other => return reader.error(at, "invalid_value", format!("'{}' não é um tipo de mudança", excerpt(other))),
    };
    let name = name.or_else(|| reader.error(at, "missing_attribute", "falta variableName"))?;
    reader.watches_variables = true;
    Some(VariableListener { name: reader.variable_name(at, name)?, kinds })
}

pub(crate) fn check_all(run: &mut Run) -> Result<(), Failure> {
    if run.scratch.changes.is_empty() {
        return Ok(());
    }
    let mut changes = HashMap::<_, Vec<_>>::new();
    for change in std::mem::take(&mut run.scratch.changes) {
        changes.entry((change.instance, change.name)).or_default().push(change.kind);
    }
    for id in run.state.tokens.variable_watches().collect::<Vec<_>>() {
        // An earlier one may have interrupted it.
        let Some(token) = run.state.tokens.get(id) else { continue };
        let (node, instance) = (run.node_of(token)?, token.instance);
        let Some(Trigger::Variable(listener)) =
            node.kind.triggers().iter().find(|it| matches!(it, Trigger::Variable(_)))
        else {
            continue;
        };
        let kinds = changes.get(&(instance, listener.name.clone())).map_or(&[][..], Vec::as_slice);
        run.spend(node, size_of::<TokenId>() + kinds.len())?;
        for _ in kinds.iter().filter(|kind| listener.kinds.contains(kind)) {
            if run.state.tokens.get(id).is_some() {
                catching::happen(run, id, Variables::new())?;
            }
        }
    }
    Ok(())
}
