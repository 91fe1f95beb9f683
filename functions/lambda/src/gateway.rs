//! Serves a router to the HTTP API's events.

use std::convert::Infallible;

use axum::Router;
use axum::http::HeaderValue;
use axum::middleware::{from_fn, from_fn_with_state};
use esteira_app::Wiring;
use esteira_core::{Clock, Error, Result};
use esteira_http::ClientIp;
use lambda_http::request::RequestContext;
use lambda_http::{Request, RequestExt, service_fn};
use tower::ServiceExt;

use crate::answers::{self, Verbatim};
use crate::{Installation, deadline};

pub async fn serve(installation: &Installation, wiring: &Wiring, routes: impl Into<Router>) -> Result<()> {
    let redirect_large = from_fn_with_state(installation.adapters.blobs.clone(), answers::redirect_large);
    run(wiring.finish(routes.into().layer(redirect_large).layer(from_fn(deadline::answer_in_time)))).await
}

/// For routes that need no storage, and whose answers are known to fit.
pub async fn serve_public(routes: Router) -> Result<()> {
    run(esteira_http::finish_public(routes, Clock::system())).await
}

async fn run(router: Router) -> Result<()> {
    let service = service_fn(|request| {
        let answer = router.clone().oneshot(with_client_ip(with_gateway_id(request)));
        async { Ok::<_, Infallible>(Verbatim(answer.await?)) }
    });
    lambda_http::run(service).await.map_err(Error::internal)
}

/// So that the access log, the function's log and the answer name a request alike, unless its caller has named it.
fn with_gateway_id(mut request: Request) -> Request {
    if let Some(RequestContext::ApiGatewayV2(context)) = request.request_context_ref()
        && let Some(id) = context.request_id.as_deref().and_then(|id| HeaderValue::from_str(id).ok())
    {
        request.headers_mut().entry("x-request-id").or_insert(id);
    }
    request
}

/// The gateway's own peer, which no header can change.
fn with_client_ip(mut request: Request) -> Request {
    if let Some(RequestContext::ApiGatewayV2(context)) = request.request_context_ref()
        && let Some(ip) = context.http.source_ip.as_deref().and_then(|ip| ip.parse().ok())
    {
        request.extensions_mut().insert(ClientIp(ip));
    }
    request
}
