//! Runs one work row for the state machine, and tells it whether to wait again.

use std::process::ExitCode;

use esteira_aws::Turn;
use esteira_lambda::{Installation, on_events, start};

fn main() -> ExitCode {
    start(async {
        let workers = Installation::workers(&Installation::from_env()?.with_state_machine()?.storage().await?);
        on_events(async |turn: Turn, _| workers.run(&turn.key).await.map(|outcome| turn.after(outcome))).await
    })
}
