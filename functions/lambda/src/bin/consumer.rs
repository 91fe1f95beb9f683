//! Digests the messages of the queue.

use std::process::ExitCode;

use esteira_lambda::{Installation, on_events, sqs, start};

fn main() -> ExitCode {
    start(async {
        let consumers = esteira_app::consumers(&Installation::from_env()?.storage().await?);
        on_events(async |batch, _| Ok(sqs::consume(&consumers, batch).await)).await
    })
}
