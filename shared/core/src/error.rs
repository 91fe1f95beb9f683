use std::borrow::Cow;
use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in terms that each transport maps to its own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input could not be parsed at all.
    Malformed,
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    /// It existed, and has been used up.
    Gone,
    /// The input is fine, but the present state forbids it.
    Conflict,
    TooLarge,
    TooMany,
    /// A commit lost a race and changed nothing. The store's retry loop consumes these.
    Contended,
    /// A service that we depend on failed; a change may or may not have been applied.
    Unavailable,
    /// The operator has turned this feature off.
    SwitchedOff,
    Internal,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FieldError {
    pub field: String,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    /// Stable and in English, for programs.
    pub code: &'static str,
    /// In Brazilian Portuguese, for the caller.
    pub message: Cow<'static, str>,
    pub fields: Vec<FieldError>,
    /// For the log only.
    pub cause: Option<String>,
    /// The contract gives its body only `error` and `message`.
    pub terse: bool,
}

impl Error {
    pub fn new(kind: ErrorKind, code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, code, message: message.into(), fields: Vec::new(), cause: None, terse: false }
    }

    pub fn invalid(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Invalid, code, message)
    }

    pub fn unauthenticated(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Unauthenticated, code, message)
    }

    pub fn forbidden(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Forbidden, code, message)
    }

    pub fn not_found(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::NotFound, code, message)
    }

    pub fn conflict(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Conflict, code, message)
    }

    pub fn invalid_field(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self::invalid_fields(vec![FieldError { field: field.into(), message: message.into() }])
    }

    pub fn invalid_fields(fields: Vec<FieldError>) -> Self {
        let named: Vec<_> = fields.iter().take(5).map(|each| format!("{}: {}", each.field, each.message)).collect();
        Self { fields, ..Self::invalid("validation_failed", format!("Dados inválidos. {}", named.join("; "))) }
    }

    pub fn contended() -> Self {
        Self::new(ErrorKind::Contended, "contended", "O registro está sendo alterado por outra requisição.")
    }

    pub fn unavailable(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unavailable, "unavailable", "Serviço indisponível no momento. Tente novamente.")
            .caused_by(cause)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, "internal", "Erro interno do servidor.").caused_by(cause)
    }

    pub fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    fn caused_by(self, cause: impl fmt::Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }
}

/// The text for operators: the cause where there is one.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.cause.as_deref().unwrap_or(&self.message))
    }
}

impl std::error::Error for Error {}
