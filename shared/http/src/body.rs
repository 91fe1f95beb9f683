use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use esteira_core::{Error, ErrorKind, Result, Valid};
use garde::Validate;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::error::is_agent_path;
use crate::{ApiError, json_text};

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;

const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// A validated JSON body of at most `LIMIT` bytes. No body at all reads as `{}`.
pub struct Body<T, const LIMIT: usize = { 256 * KB }>(pub Valid<T>);

/// The same for a body that holds raw parts, which are parsed and refused one by one.
pub struct Outline<T, const LIMIT: usize>(pub Valid<T>);

impl<T: DeserializeOwned + Validate<Context = ()>, S: Sync, const LIMIT: usize> FromRequest<S> for Body<T, LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        Ok(Self(extract(request, LIMIT, json_text::parse).await?))
    }
}

impl<T: DeserializeOwned + Validate<Context = ()>, S: Sync, const LIMIT: usize> FromRequest<S> for Outline<T, LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        Ok(Self(extract(request, LIMIT, json_text::parse_outline).await?))
    }
}

async fn extract<T: Validate<Context = ()>>(
    request: Request,
    limit: usize,
    parse: fn(&[u8]) -> Result<T>,
) -> Result<Valid<T>> {
    let from_agent = is_agent_path(request.uri().path());
    let bytes = read(request.into_body(), limit).await?;
    let parsed = parse(&bytes).or_else(|error| match error.kind {
        ErrorKind::Malformed if from_agent => parse(&json_text::nulling_non_finite(&bytes)),
        _ => Err(error),
    });
    Valid::new(parsed?)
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
