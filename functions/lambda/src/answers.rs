//! Lambda returns an answer inside a JSON document of at most 6 MB, as a string or in base64.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use esteira_core::{Error, secret};
use esteira_http::{ApiError, KB, MB};
use esteira_store::ports::Blobs;
use futures_util::future::BoxFuture;

/// The rest is for the status and the headers.
const ROOM: usize = 6 * MB - 32 * KB;
/// The bucket's lifecycle rule empties it.
const FOLDER: &str = "answers";
const URL_LIFE: Duration = Duration::from_secs(5 * 60);

/// Put an answer that does not fit into the bucket, and send the caller there. An error would not do: the request
/// may have committed, and a caller that tried again would start its invoice twice.
pub async fn redirect_large(
    State(blobs): State<Arc<dyn Blobs>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (head, body) = next.run(request).await.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    if fits_as_base64(&bytes) || fits_as_text(&bytes) {
        return Ok(Response::from_parts(head, Body::from(bytes)));
    }
    if !head.status.is_success() {
        return Err(Error::internal(format_args!("a {} answer has {} bytes", head.status, bytes.len())).into());
    }
    let key = format!("{FOLDER}/{}", secret::generate());
    let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    blobs.put(&key, bytes).await?;
    let url = blobs.signed_get(&key, content_type.unwrap_or("application/octet-stream"), URL_LIFE).await?;
    Ok(Redirect::to(&url).into_response())
}

/// An answer whose bytes reach the caller unchanged. By itself lambda_http decodes whatever is typed as text or XML
/// as UTF-8, which would spoil a model that was saved in Latin-1.
pub struct Verbatim(pub Response);

impl lambda_http::IntoResponse for Verbatim {
    fn into_response(self) -> BoxFuture<'static, Response<lambda_http::Body>> {
        Box::pin(async {
            let (mut head, body) = self.0.into_parts();
            let bytes = to_bytes(body, usize::MAX).await.unwrap_or_else(|error| {
                tracing::error!(%error, "an answer broke off");
                head = StatusCode::INTERNAL_SERVER_ERROR.into_response().into_parts().0;
                Default::default()
            });
            let body = match std::str::from_utf8(&bytes) {
                Ok(text) if fits_as_text(&bytes) => text.into(),
                _ => Vec::from(bytes).into(),
            };
            Response::from_parts(head, body)
        })
    }
}

fn fits_as_base64(bytes: &[u8]) -> bool {
    bytes.len().div_ceil(3) * 4 <= ROOM
}

fn fits_as_text(bytes: &[u8]) -> bool {
    let escaped = |byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    bytes.iter().map(escaped).sum::<usize>() <= ROOM && std::str::from_utf8(bytes).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_measured_as_lambda_will_carry_it() {
        let fits = |byte: u8, megabytes| {
            let bytes = vec![byte; megabytes * MB];
            (fits_as_text(&bytes), fits_as_base64(&bytes))
        };
        assert_eq!(fits(b'a', 5), (true, false));
        assert_eq!(fits(b'a', 6), (false, false));
        assert_eq!(fits(b'"', 4), (false, true));
        assert_eq!(fits(0xe7, 1), (false, true));
        assert_eq!(fits(0xe7, 5), (false, false));
    }
}
