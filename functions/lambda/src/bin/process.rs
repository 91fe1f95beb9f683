//! Definitions, instances, tasks, history and uploads.

use std::process::ExitCode;

use esteira_http::uploads;
use esteira_lambda::{Installation, serve, start};
use esteira_process::Process;

fn main() -> ExitCode {
    start(async {
        let installation = Installation::from_env()?.with_state_machine()?;
        let wiring = installation.wiring().await?;
        let uploads = uploads::routes().with_state(wiring.storage.clone());
        serve(&installation, &wiring, Process::routes().with_state(wiring.process()).merge(uploads)).await
    })
}
