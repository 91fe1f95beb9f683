//! The life of a function's process: logs, one thread, and the loop that takes events.

use std::process::ExitCode;

use esteira_core::{Error, Result};
use lambda_runtime::{Context, Diagnostic, LambdaEvent, service_fn};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Run a function. Lambda sends a process one event at a time, so one thread serves.
pub fn start(function: impl Future<Output = Result<()>>) -> ExitCode {
    let filter = esteira_aws::setting("ESTEIRA_LOG").ok().and_then(|filter| filter.parse().ok());
    // CloudWatch adds the time.
    let lines = tracing_subscriber::fmt::layer().with_ansi(false).without_time();
    tracing_subscriber::registry().with(lines).with(filter.unwrap_or(Targets::new().with_default(Level::INFO))).init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Error::internal).and_then(|runtime| runtime.block_on(function)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(%error, "the function stopped");
            ExitCode::FAILURE
        }
    }
}

/// Answer each event. An error fails that invocation, which its trigger retries and an alarm counts.
pub async fn on_events<Event: DeserializeOwned, Answer: Serialize>(
    handler: impl AsyncFn(Event, Context) -> Result<Answer>,
) -> Result<()> {
    let handler = &handler;
    let service = service_fn(|LambdaEvent { payload, context }| async move {
        let failure = |error: Error| Diagnostic { error_type: error.code.to_owned(), error_message: error.to_string() };
        handler(payload, context).await.map_err(failure)
    });
    lambda_runtime::run(service).await.map_err(Error::internal)
}
