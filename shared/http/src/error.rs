//! The two error formats. A handler only returns an `Error`; the outer layer, which knows the path, writes it out.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use esteira_core::{Error, ErrorKind, FieldError};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

pub type ApiResult<T> = Result<Json<T>, ApiError>;
pub type Created<T> = Result<(StatusCode, Json<T>), ApiError>;
pub type NoContent = Result<axum::response::NoContent, ApiError>;

pub fn created<T>(answer: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(answer)))
}

#[derive(Debug)]
pub struct ApiError(pub Error);

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = StatusCode::INTERNAL_SERVER_ERROR.into_response();
        response.extensions_mut().insert(self.0);
        response
    }
}

/// An error under `/api`. The refusal of an API key for its scopes or its limit has only `error` and `message`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Problem {
    status: u16,
    /// The status's name.
    error: &'static str,
    /// In Brazilian Portuguese.
    message: String,
    /// Stable, for programs.
    code: &'static str,
    path: String,
    /// In UTC.
    timestamp: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    field_errors: Vec<FieldError>,
}

/// An error under `/v1`.
#[derive(Serialize, ToSchema)]
pub(crate) struct AgentProblem {
    /// In Brazilian Portuguese.
    error: String,
    /// Stable, for programs.
    code: &'static str,
    details: Vec<FieldError>,
}

pub(crate) fn is_agent_path(path: &str) -> bool {
    path.starts_with("/v1/")
}

pub(crate) fn status_of(kind: ErrorKind, path: &str) -> StatusCode {
    match kind {
        ErrorKind::Invalid if is_agent_path(path) => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorKind::Malformed | ErrorKind::Invalid => StatusCode::BAD_REQUEST,
        ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorKind::Forbidden => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Gone => StatusCode::GONE,
        ErrorKind::Conflict => StatusCode::CONFLICT,
        ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorKind::TooMany => StatusCode::TOO_MANY_REQUESTS,
        // Agents take a 503 to mean that a feature is off, and stop trying.
        ErrorKind::Contended | ErrorKind::Unavailable if is_agent_path(path) => StatusCode::BAD_GATEWAY,
        ErrorKind::Contended | ErrorKind::Unavailable | ErrorKind::SwitchedOff => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(crate) fn render(status: StatusCode, error: Error, path: &str, now: Timestamp) -> Response {
    let key_is_spent = error.terse && error.kind == ErrorKind::TooMany;
    let mut response = if error.terse {
        Json(serde_json::json!({"error": status.canonical_reason(), "message": error.message})).into_response()
    } else if is_agent_path(path) {
        Json(AgentProblem { error: error.message.into(), code: error.code, details: error.fields }).into_response()
    } else {
        let Error { message, code, fields: field_errors, .. } = with_camel_case_fields(error);
        Json(Problem {
            status: status.as_u16(),
            error: status.canonical_reason().unwrap_or_default(),
            message: message.into(),
            code,
            path: path.to_owned(),
            timestamp: now.strftime("%Y-%m-%dT%H:%M:%S").to_string(),
            field_errors,
        })
        .into_response()
    };
    *response.status_mut() = status;
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    } else if key_is_spent {
        response.headers_mut().insert(header::RETRY_AFTER, (60 - now.as_second() % 60).into());
    }
    response
}

fn with_camel_case_fields(error: Error) -> Error {
    // Any other error's fields are a form's, which users name.
    if error.fields.is_empty() || error.code != "validation_failed" {
        return error;
    }
    let renamed = |FieldError { mut field, message }| {
        while let Some(at) = field.find('_') {
            field.remove(at);
            field.get_mut(at..=at).map(str::make_ascii_uppercase);
        }
        FieldError { field, message }
    };
    Error::invalid_fields(error.fields.into_iter().map(renamed).collect())
}
