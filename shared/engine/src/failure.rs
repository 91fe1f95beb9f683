//! Why a step did not happen.

use std::fmt::Display;
use std::sync::Arc;

use esteira_expr::excerpt;
use serde_json::Value;

use crate::Need;

/// The model's own failure, or a command that names no such task or wait. Nothing of the step is kept.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: &'static str,
    pub element_id: Option<Arc<str>>,
    pub message: String,
    /// The code of the BPMN error that a script threw.
    pub(crate) thrown: Option<Box<str>>,
    /// It is no fault of the model's: with this in the library, the step can be run again.
    pub need: Option<Box<Need>>,
}

impl Failure {
    /// The code of a run's failure that nothing caught.
    pub const BOT_FAILED: &str = "bot_failed";

    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, element_id: None, message: message.into(), thrown: None, need: None }
    }

    pub(crate) fn needing(need: Need) -> Self {
        Self { need: Some(need.into()), ..Self::new("not_loaded", "Falta carregar um modelo.") }
    }

    pub(crate) fn not_boolean(element: &Arc<str>, source: &str, result: &Value) -> Self {
        let (source, result) = (excerpt(source), result.to_string());
        let cause = format!("a condição {source} resultou em {}, e não em true ou false", excerpt(&result));
        Self::at(element, "condition_not_boolean", cause)
    }

    pub(crate) fn at(element: &Arc<str>, code: &'static str, cause: impl Display) -> Self {
        Self {
            element_id: Some(element.clone()),
            ..Self::new(code, format!("Falha no elemento '{element}': {cause}."))
        }
    }
}
