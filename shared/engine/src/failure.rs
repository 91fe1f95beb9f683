//! Why a step did not happen.

use std::fmt::Display;
use std::sync::Arc;

/// The model's own failure, or a command that names no such task or wait. Nothing of the step is kept.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: &'static str,
    pub element_id: Option<Arc<str>>,
    pub message: String,
}

impl Failure {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, element_id: None, message: message.into() }
    }

    pub(crate) fn at(element: &Arc<str>, code: &'static str, cause: impl Display) -> Self {
        Self { code, element_id: Some(element.clone()), message: format!("Falha no elemento '{element}': {cause}.") }
    }
}
