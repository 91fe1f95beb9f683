//! Why an expression could not be parsed or evaluated.

use std::borrow::Cow;

/// `code` is stable; `message` is for the modeller.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    /// The code of the BPMN error that a script threw, which the model may catch.
    pub bpmn_error: Option<String>,
}

impl Error {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), bpmn_error: None }
    }

    pub(crate) fn thrown(code: String, message: &str) -> Self {
        let separator = if message.is_empty() { "" } else { ": " };
        let message = format!("o script lançou o erro '{}'{separator}{}", excerpt(&code), excerpt(message));
        Self { code: "bpmn_error", message, bpmn_error: Some(code) }
    }

    pub(crate) fn syntax(message: impl Into<String>) -> Self {
        Self::new("invalid_expression", message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new("unsupported_expression", message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new("expression_failed", message)
    }
}

/// The start of a user's text, short enough to quote in a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(255) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
