//! What every route group shares: extractors, the two error formats, the outer layer and OpenAPI conventions.

mod auth;
mod body;
mod client;
mod download;
mod edge;
mod error;
mod json_text;
pub mod openapi;
mod params;
pub mod spreadsheet;
pub mod uploads;

pub use auth::{Auth, Authenticate, bearer};
pub use axum::Json;
pub use axum::extract::State;
pub use body::{Body, KB, MB, Outline};
pub use client::{Client, ClientIp};
pub use download::{Download, NamedDownload};
pub use edge::{finish, finish_public};
pub use error::{ApiError, ApiResult, Created, NoContent, created};
pub use json_text::parse as parse_json;
pub use params::{Path, Query};
pub use utoipa_axum::router::OpenApiRouter;
pub use utoipa_axum::routes;
