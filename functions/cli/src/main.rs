//! The `esteira` binary.

mod connections;
mod demo;
mod first_admin;
mod outside;
mod proxies;
mod server;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use esteira_core::{Error, Result};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::server::Server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// People, bots and AI agents working in one BPMN process. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API.
    ///
    /// On an empty store the first admin is ESTEIRA_ADMIN_EMAIL with ESTEIRA_ADMIN_PASSWORD.
    /// Without a password, a random one is printed once.
    Serve(Serve),
    /// Serve a throw-away store with an invoice process that is ready to try.
    Demo(Listen),
    /// Print the OpenAPI document.
    Openapi,
}

#[derive(Args)]
struct Serve {
    /// The folder for records, files and keys.
    #[arg(long, env = "ESTEIRA_DATA", default_value = "esteira-data", value_name = "DIR")]
    data: PathBuf,
    #[command(flatten)]
    listen: Listen,
}

#[derive(Args)]
struct Listen {
    /// The address to listen on. Port 0 takes a free one.
    #[arg(long = "listen", env = "ESTEIRA_LISTEN", default_value = "127.0.0.1:8080")]
    address: String,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).with_env_var("ESTEIRA_LOG");
    let logs = tracing_subscriber::fmt().with_env_filter(filter.from_env_lossy()).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).init();
    let outcome = match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(options) => run(serve(options)),
        Command::Demo(listen) => run(demo::serve(&listen.address)),
        Command::Openapi => {
            esteira_app::openapi().to_pretty_json().map_err(Error::internal).and_then(|json| say(&json))
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn serve(Serve { data, listen }: Serve) -> Result<()> {
    let server = Server::open(&data, &listen.address).await?;
    first_admin::ensure(&server.app).await?;
    say(&format!("Esteira is serving at {0}\nThe API is described at {0}/swagger-ui.html", server.url))?;
    server.run().await;
    Ok(())
}

fn run(command: impl Future<Output = Result<()>>) -> Result<()> {
    // One core is left to the thread that writes to SQLite.
    let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    runtime.map_err(Error::internal)?.block_on(command)
}

/// An environment variable, unless it is empty.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Print for the person at the terminal. Unlike `println!`, a closed pipe is an error and not a panic.
fn say(text: &str) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").map_err(Error::internal)
}
