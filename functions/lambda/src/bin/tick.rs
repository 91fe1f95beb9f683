//! Sweeps the work rows, each minute.

use std::process::ExitCode;

use esteira_identity::Identity;
use esteira_lambda::sweep::sweep;
use esteira_lambda::{Installation, on_events, start, time_left};
use serde::de::IgnoredAny;

fn main() -> ExitCode {
    start(async {
        let installation = Installation::from_env()?.with_state_machine()?;
        let storage = installation.storage().await?;
        let workers = Identity::work(Installation::workers(&storage), &storage, installation.post().await);
        on_events(async |_: IgnoredAny, context| sweep(&workers, &installation.adapters, time_left(&context)).await)
            .await
    })
}
