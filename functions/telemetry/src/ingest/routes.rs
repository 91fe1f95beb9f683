use std::sync::Arc;

use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::options;
use esteira_bots::Agent;
use esteira_http::{ApiError, Json, MB, OpenApiRouter, Outline, routes};

use super::protocol::{Envelope, IngestReceipt};
use crate::{Group, Telemetry};

pub fn routes() -> OpenApiRouter<Arc<Telemetry>> {
    OpenApiRouter::new().routes(routes!(ingest)).route("/v1/ingest", options(preflight)).layer(map_response(open_cors))
}

/// Send up to 50 events, transactions, heartbeats and check-ins. A bad item is skipped and reported.
#[utoipa::path(post, path = "/v1/ingest", request_body = Envelope, responses((status = 202, body = IngestReceipt)))]
async fn ingest(
    telemetry: Group,
    agent: Agent,
    Outline(envelope): Outline<Envelope, MB>,
) -> Result<(StatusCode, Json<IngestReceipt>), ApiError> {
    Ok((StatusCode::ACCEPTED, Json(telemetry.ingest.accept(&agent, envelope).await?)))
}

async fn preflight() -> impl IntoResponse {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "POST, OPTIONS"),
        // The wildcard does not cover `Authorization`.
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Content-Type, *"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, allowed)
}

async fn open_cors(mut response: Response) -> Response {
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}
