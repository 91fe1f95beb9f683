//! Reads a plan as JSON on standard input, loads a server with it, and prints the outcome as JSON.
//!
//! It shares the cores with the server, so it has one thread and no HTTP stack. The first wrong answer ends it.

mod connection;
mod plan;
mod step;
mod template;

use std::io::{Write, read_to_string, stdin, stdout};
use std::process::ExitCode;

use crate::plan::Plan;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if let Err(error) = run().await {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn run() -> Result<()> {
    let plan: Plan = serde_json::from_str(&read_to_string(stdin())?)?;
    Ok(stdout().write_all(&serde_json::to_vec(&plan.run().await?)?)?)
}
