//! `/v1/ingest`, which queues what bots report, and the issues, transactions and monitors that come of it.

use std::process::ExitCode;

use esteira_lambda::{Installation, serve, start};
use esteira_telemetry::Telemetry;

fn main() -> ExitCode {
    start(async {
        let installation = Installation::from_env()?.with_queue()?;
        let wiring = installation.wiring().await?;
        serve(&installation, &wiring, Telemetry::routes().with_state(wiring.telemetry())).await
    })
}
