//! Skip expressions. As in Flowable, they count only in an instance that turns them on with a variable.

use std::sync::Arc;

use esteira_expr::{Expression, Reach};
use serde_json::Value;

use crate::Failure;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};

const SWITCHES: [&str; 2] = ["_ACTIVITI_SKIP_EXPRESSION_ENABLED", "_FLOWABLE_SKIP_EXPRESSION_ENABLED"];

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Box<Expression>> {
    if !matches!(element.tag(), "userTask" | "serviceTask" | "scriptTask" | "sendTask" | "sequenceFlow") {
        return None;
    }
    let source = reader.setting(element, "skipExpression")?;
    reader.expression(element, source).map(Box::new)
}

/// What the expression of `element` says, or `None` while skipping is off.
pub(crate) fn decide<'a>(
    run: &mut Run<'a>,
    element: &Arc<str>,
    path: &mut Path<'a>,
    skip: &Expression,
) -> Result<Option<bool>, Failure> {
    for name in SWITCHES {
        if run.copy_variable(path, name, Reach::Nearest)? == Value::Bool(true) {
            return run.holds(element, path, skip).map(Some);
        }
    }
    Ok(None)
}
