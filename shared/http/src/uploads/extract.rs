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

/// The same, with what its sender says of it. None of that has been checked.
pub struct Document<const LIMIT: usize> {
    pub bytes: Bytes,
    pub name: Option<String>,
    pub content_type: Option<String>,
    pub document_type: Option<String>,
}

/// A file that comes with the request.
#[derive(ToSchema)]
pub struct UploadForm {
    #[schema(value_type = String, format = Binary, content_media_type = "application/octet-stream")]
    pub file: Bytes,
}

/// The same file, sent earlier through `POST /api/a/uploads`.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UploadRef {
    upload_id: UploadId,
}

/// A document that comes with the request. Its name and content type are those of the part `file`.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct DocumentForm {
    #[schema(value_type = String, format = Binary, content_media_type = "application/octet-stream")]
    pub file: Bytes,
    pub document_type: Option<String>,
}

/// The same document, sent earlier through `POST /api/a/uploads`.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct DocumentRef {
    #[serde(flatten)]
    upload: UploadRef,
    file_name: Option<String>,
    content_type: Option<String>,
    document_type: Option<String>,
}

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for Upload<LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        Ok(Self(Document::<LIMIT>::from_request(request, state).await?.bytes))
    }
}

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for Document<LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        if content_type.starts_with("application/json") {
            let (mut parts, body) = request.into_parts();
            let Auth(member) = Auth::<Member>::from_request_parts(&mut parts, state).await?;
            let storage = Edge::of(&parts)?.storage.clone();
            let Body(named) = Body::<DocumentRef>::from_request(Request::from_parts(parts, body), state).await?;
            let DocumentRef { upload, file_name, content_type, document_type } = named.into_inner();
            let bytes = staged::read(&storage, &member, upload.upload_id, LIMIT).await?;
            return Ok(Self { bytes, name: file_name, content_type, document_type });
        }
        let boundary = multer::parse_boundary(content_type).map_err(|_| no_file())?;
        let whole = body::read(request.into_body(), LIMIT + FRAMING).await?;
        let (mut files, document_type) = Self::parts(whole, boundary).await.map_err(|error| {
            Error::invalid("invalid_multipart", format!("O corpo multipart está malformado: {error}"))
        })?;
        match files.pop().ok_or_else(no_file)? {
            // Keeping one of them would lose the others without a word.
            _ if !files.is_empty() => Err(Error::invalid("too_many_files", "Envie um arquivo por requisição.").into()),
            file if file.bytes.len() > LIMIT => Err(body::too_large(LIMIT).into()),
            file => Ok(Self { document_type, ..file }),
        }
    }
}

impl<const LIMIT: usize> Document<LIMIT> {
    /// The first two parts named `file`, and the part `documentType`.
    async fn parts(whole: Bytes, boundary: String) -> multer::Result<(Vec<Self>, Option<String>)> {
        let mut parts = multer::Multipart::new(futures_util::stream::iter([Ok::<_, multer::Error>(whole)]), boundary);
        let (mut files, mut document_type) = (Vec::new(), None);
        while files.len() < 2
            && let Some(part) = parts.next_field().await?
        {
            match part.name() {
                Some("file") => files.push(Self {
                    name: part.file_name().map(str::to_owned),
                    content_type: part.content_type().map(ToString::to_string),
                    document_type: None,
                    bytes: part.bytes().await?,
                }),
                Some("documentType") => document_type = Some(part.text().await?).filter(|text| !text.is_empty()),
                _ => {}
            }
        }
        Ok((files, document_type))
    }
}

fn no_file() -> Error {
    Error::invalid("file_missing", "Envie o arquivo como multipart/form-data, na parte file, ou um JSON com uploadId.")
}
