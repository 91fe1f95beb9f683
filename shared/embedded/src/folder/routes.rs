//! Serves the signed URLs, as S3 does on AWS. Files stream through, and are never held whole.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use esteira_core::{Error, ErrorKind, Result};
use esteira_http::{ApiError, Path};
use futures_util::TryStreamExt;
use tokio_util::io::{ReaderStream, StreamReader};
use tower_http::cors::{Any, CorsLayer};

use super::FolderBlobs;
use super::signing::{Grant, PREFIX};
use crate::data_dir::unusable;
use crate::durable::Draft;

type Folder = State<Arc<FolderBlobs>>;

impl FolderBlobs {
    /// The URL is the whole credential, so any origin may use one.
    pub fn routes(self: &Arc<Self>) -> Router {
        let cors =
            CorsLayer::new().allow_origin(Any).allow_methods([Method::GET, Method::PUT]).allow_headers([CONTENT_TYPE]);
        Router::new()
            .route(&format!("{PREFIX}/{{*key}}"), get(download).put(upload).layer(cors))
            .with_state(self.clone())
    }

    fn grant(&self, key: &str, uri: &Uri, allows: impl FnOnce(&Grant) -> bool) -> Result<Grant> {
        let message = "A URL expirou, ou a requisição não é a que foi assinada (método, tipo ou tamanho).";
        let grant = self.signer.check(key, uri.query().unwrap_or_default());
        grant.filter(allows).ok_or_else(|| Error::forbidden("signature_mismatch", message))
    }
}

async fn upload(folder: Folder, Path(key): Path<String>, request: Request) -> Result<StatusCode, ApiError> {
    let (content_type, length) = (request.headers().get(CONTENT_TYPE), request.body().size_hint().exact());
    folder.grant(&key, request.uri(), |grant| {
        length.is_some() && grant.length == length && content_type.is_some_and(|sent| *sent == grant.content_type)
    })?;
    let path = folder.root.join(&key);
    let failed = |error| unusable(&path, error);
    let draft = Draft::of(&path).map_err(failed)?;
    let mut file = tokio::fs::File::from_std(draft.file().map_err(failed)?);
    let cut = |error| std::io::Error::new(std::io::ErrorKind::UnexpectedEof, error);
    let mut body = StreamReader::new(request.into_body().into_data_stream().map_err(cut));
    tokio::io::copy(&mut body, &mut file).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => {
            Error::new(ErrorKind::Malformed, "body_incomplete", "O arquivo não chegou inteiro.")
        }
        _ => failed(error),
    })?;
    tokio::task::spawn_blocking(|| draft.publish()).await.map_err(Error::internal)?.map_err(failed)?;
    Ok(StatusCode::OK)
}

async fn download(folder: Folder, Path(key): Path<String>, uri: Uri) -> Result<Response, ApiError> {
    let grant = folder.grant(&key, &uri, |grant| grant.length.is_none())?;
    let path = folder.root.join(&key);
    let file = super::found(&path, tokio::fs::File::open(&path).await)?;
    let file =
        file.ok_or_else(|| Error::not_found("file_not_found", "O arquivo não foi enviado, ou já foi removido."))?;
    let headers = [
        (CONTENT_TYPE, HeaderValue::try_from(grant.content_type).map_err(Error::internal)?),
        (CONTENT_LENGTH, file.metadata().await.map_err(|error| unusable(&path, error))?.len().into()),
        (CONTENT_DISPOSITION, HeaderValue::from_static("attachment")),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, 64 << 10))).into_response())
}
