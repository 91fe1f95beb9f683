//! The OpenAPI document, Swagger UI, and the 404 of every path that no other function has.

use std::process::ExitCode;

use esteira_lambda::{serve_public, start};

fn main() -> ExitCode {
    start(serve_public(esteira_web::routes(esteira_app::openapi)))
}
