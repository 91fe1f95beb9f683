//! Bots, their runs, and the API that their agents call.

use std::process::ExitCode;

use esteira_bots::Bots;
use esteira_lambda::{Installation, serve, start};

fn main() -> ExitCode {
    start(async {
        let installation = Installation::from_env()?.with_state_machine()?;
        let wiring = installation.wiring().await?;
        let events = esteira_events::routes().with_state(wiring.storage.clone());
        serve(&installation, &wiring, Bots::routes().with_state(wiring.bots()).merge(events)).await
    })
}
