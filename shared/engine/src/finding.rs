//! What reading a model has to say about it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The model cannot be deployed.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub element_id: Option<String>,
    pub message: String,
}

impl Finding {
    /// An error about the file as a whole.
    pub(crate) fn of_file(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, element_id: None, message: message.into() }
    }
}

impl From<esteira_xml::Refusal> for Finding {
    fn from(refusal: esteira_xml::Refusal) -> Self {
        Self::of_file(refusal.code, refusal.message)
    }
}
