//! The OpenAPI document, Swagger UI and the page that password links open, which need no credential.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use bytes::Bytes;
use esteira_core::Error;
use esteira_http::{ApiError, Path};
use utoipa::openapi::OpenApi;
use utoipa_swagger_ui::Config;

const DOCUMENT_PATH: &str = "/v3/api-docs";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/// The document is made on its first request, not at start-up.
pub fn routes(document: fn() -> OpenApi) -> Router {
    let json =
        Arc::new(LazyLock::new(move || serde_json::to_vec(&document()).map(Bytes::from).map_err(Error::internal)));
    let serve_document = async move || Ok::<_, ApiError>(([(CONTENT_TYPE, "application/json")], (**json).clone()?));
    Router::new()
        .route(DOCUMENT_PATH, get(serve_document))
        .route("/swagger-ui.html", get(async || page(include_str!("swagger-ui.html"))))
        .route("/reset-password", get(async || page(include_str!("reset-password.html"))))
        .route("/reset-password.js", get(async || ([(CONTENT_TYPE, SCRIPT)], include_str!("reset-password.js"))))
        .route("/swagger-ui/{file}", get(asset))
}

fn page(html: &'static str) -> impl IntoResponse {
    ([(CONTENT_SECURITY_POLICY, POLICY)], Html(html))
}

async fn asset(Path(name): Path<String>) -> Result<impl IntoResponse, ApiError> {
    // By default the page would send the document's address to an outside validator.
    let config = Config::from(DOCUMENT_PATH).use_base_layout().validator_url("none");
    let file = utoipa_swagger_ui::serve(&name, Arc::new(config)).map_err(Error::internal)?;
    let file = file.ok_or_else(|| Error::not_found("route_not_found", "Este arquivo não existe."))?;
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes.into_owned()))
}
