//! The layer around every route: request ids, tracing, the audit log, error bodies and the headers that all answers carry.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use esteira_core::{Clock, Error, Result, Uuid, random};
use esteira_store::{Storage, trail};
use futures_util::FutureExt;
use tracing::Instrument;

use crate::error::{is_agent_path, render, status_of};
use crate::{ApiError, Authenticate, ClientIp};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub(crate) struct Edge {
    pub authenticator: Arc<dyn Authenticate>,
    pub storage: Storage,
}

impl Edge {
    pub fn of(parts: &Parts) -> Result<&Self> {
        Ok(parts.extensions.get::<Arc<Self>>().ok_or_else(|| Error::internal("the router was not finished"))?)
    }
}

/// Make the routes of one or more groups ready to serve.
pub fn finish(routes: Router, authenticator: Arc<dyn Authenticate>, storage: Storage) -> Router {
    wrap(routes, storage.clock().clone(), Some(Arc::new(Edge { authenticator, storage })))
}

/// The same for routes that need neither a caller nor storage.
pub fn finish_public(routes: Router, clock: Clock) -> Router {
    wrap(routes, clock, None)
}

fn wrap(routes: Router, clock: Clock, edge: Option<Arc<Edge>>) -> Router {
    routes
        .fallback(async || ApiError(Error::not_found("route_not_found", "Esta rota não existe.")))
        .layer(from_fn_with_state((clock, edge), around))
}

async fn around(State((clock, edge)): State<(Clock, Option<Arc<Edge>>)>, mut request: Request, next: Next) -> Response {
    let (began, method, uri, id) = (Instant::now(), request.method().clone(), request.uri().clone(), id_of(&request));
    let (path, request_id) = (uri.path(), id.to_str().unwrap_or_default());
    if let Some(edge) = edge {
        request.extensions_mut().insert(edge);
    }
    let answer = match audited(&request, request_id) {
        Some(cause) => trail::during(cause, next.run(request)).left_future(),
        None => next.run(request).right_future(),
    };
    let answer = AssertUnwindSafe(answer).catch_unwind();
    let mut response = answer
        .instrument(tracing::debug_span!("request", request_id))
        .await
        .unwrap_or_else(|_| ApiError(Error::internal("the handler panicked")).into_response());
    if let Some(error) = response.extensions_mut().remove::<Error>() {
        let status = status_of(error.kind, path);
        if error.cause.is_some() {
            tracing::error!(request_id, %method, path, status = status.as_u16(), %error, "request failed");
        }
        response = keeping_headers(response, render(status, error, path, clock.now()));
    } else if response.status() == StatusCode::METHOD_NOT_ALLOWED {
        let error = Error::invalid("method_not_allowed", format!("Esta rota não aceita o método {method}."));
        response = keeping_headers(response, render(StatusCode::METHOD_NOT_ALLOWED, error, path, clock.now()));
    }
    tracing::debug!(request_id, %method, path, status = response.status().as_u16(), elapsed = ?began.elapsed(), "answered");
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(REQUEST_ID, id);
    response
}

/// Any request that may change something, but for a bot's reports, which its runs keep.
fn audited(request: &Request, id: &str) -> Option<trail::Request> {
    let (method, path) = (request.method(), request.uri().path());
    (!method.is_safe() && !is_agent_path(path)).then(|| trail::Request {
        id: id.to_owned(),
        method: method.to_string(),
        path: path.to_owned(),
        ip: request.extensions().get().map(|ClientIp(ip)| *ip),
    })
}

/// Inner layers set headers too, such as those of CORS and `Allow`.
fn keeping_headers(mut bodiless: Response, mut rendered: Response) -> Response {
    std::mem::swap(bodiless.headers_mut(), rendered.headers_mut());
    rendered.headers_mut().remove(header::CONTENT_LENGTH);
    rendered.headers_mut().extend(std::mem::take(bodiless.headers_mut()));
    rendered
}

/// The caller's own id, when it is safe to log, or a new one.
fn id_of(request: &Request) -> HeaderValue {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.=".contains(byte);
    match request.headers().get(REQUEST_ID) {
        Some(id) if (1..=128).contains(&id.len()) && id.as_bytes().iter().all(plain) => id.clone(),
        _ => HeaderValue::from_str(Uuid::from_u128(random::bits()).simple().encode_lower(&mut Uuid::encode_buffer()))
            .unwrap_or(HeaderValue::from_static("unknown")),
    }
}
