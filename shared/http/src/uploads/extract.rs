use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header;
use bytes::Bytes;
use esteira_core::rights::Member;
use esteira_core::{Error, Result};
use garde::Validate;
use serde::Deserialize;
use utoipa::ToSchema;

use super::staged::{self, UploadId};
use crate::edge::Edge;
use crate::{ApiError, Auth, Body, KB, body};

/// Room for the boundaries, headers and small fields around the file.
const FRAMING: usize = 64 * KB;

/// A file of at most `LIMIT` bytes.
pub struct Upload<const LIMIT: usize>(pub Bytes);

/// A file that comes with the request.
#[derive(ToSchema)]
pub struct UploadForm {
    #[schema(value_type = String, format = Binary, content_media_type = "application/octet-stream")]
    pub file: Bytes,
}

/// The same file, sent earlier through `POST /api/a/uploads`.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UploadRef {
    #[garde(skip)]
    upload_id: UploadId,
}

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for Upload<LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        if content_type.starts_with("application/json") {
            let (mut parts, body) = request.into_parts();
            let Auth(member) = Auth::<Member>::from_request_parts(&mut parts, state).await?;
            let storage = Edge::of(&parts)?.storage.clone();
            let Body(named) = Body::<UploadRef>::from_request(Request::from_parts(parts, body), state).await?;
            return Ok(Self(staged::read(&storage, &member, named.upload_id, LIMIT).await?));
        }
        let boundary = multer::parse_boundary(content_type).map_err(|_| no_file())?;
        let whole = body::read(request.into_body(), LIMIT + FRAMING).await?;
        let file = file_part(whole, boundary).await.map_err(|error| {
            Error::invalid("invalid_multipart", format!("O corpo multipart está malformado: {error}"))
        })?;
        match file.ok_or_else(no_file)? {
            file if file.len() > LIMIT => Err(body::too_large(LIMIT).into()),
            file => Ok(Self(file)),
        }
    }
}

async fn file_part(whole: Bytes, boundary: String) -> multer::Result<Option<Bytes>> {
    let mut parts = multer::Multipart::new(futures_util::stream::iter([Ok::<_, multer::Error>(whole)]), boundary);
    while let Some(part) = parts.next_field().await? {
        if part.name() == Some("file") {
            return part.bytes().await.map(Some);
        }
    }
    Ok(None)
}

fn no_file() -> Error {
    Error::invalid("file_missing", "Envie o arquivo como multipart/form-data, na parte file, ou um JSON com uploadId.")
}
