use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use esteira_core::{Error, ErrorKind, Result, Valid};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::error::is_agent_path;
use crate::{ApiError, json_text};

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;

const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// A validated JSON body of at most `LIMIT` bytes. No body at all reads as `{}`.
pub struct Body<T, const LIMIT: usize = { 256 * KB }>(pub Valid<T>);

impl<T, S, const LIMIT: usize> FromRequest<S> for Body<T, LIMIT>
where
    T: DeserializeOwned + garde::Validate<Context = ()>,
    S: Sync,
{
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let from_agent = is_agent_path(request.uri().path());
        let bytes = read(request.into_body(), LIMIT).await?;
        let parsed = json_text::parse(&bytes).or_else(|error| match error.kind {
            ErrorKind::Malformed if from_agent => json_text::parse(&json_text::nulling_non_finite(&bytes)),
            _ => Err(error),
        });
        Ok(Self(Valid::new(parsed?)?))
    }
}

pub(crate) async fn read(body: axum::body::Body, limit: usize) -> Result<Bytes> {
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    let incomplete =
        || Error::new(ErrorKind::Malformed, "body_incomplete", "O corpo da requisição não chegou inteiro.");
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large(limit)),
        _ => Err(incomplete()),
    }
}

pub(crate) fn too_large(limit: usize) -> Error {
    let size = if limit >= MB { format!("{} MB", limit / MB) } else { format!("{} KB", limit / KB) };
    Error::new(ErrorKind::TooLarge, "body_too_large", format!("O corpo da requisição passa do limite de {size}."))
}
