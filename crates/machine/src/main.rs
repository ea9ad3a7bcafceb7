//! `whosent-machine`: the commands of `whosent` that a team member's machine needs, and nothing else.

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use whosent_machine::{Command, terminal};

/// Has Claude Code and Codex on this machine record to a Whosent server.
#[derive(Parser)]
#[command(name = "whosent-machine", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The folder for this machine's key and the events that wait [default: the platform's data folder]
    #[arg(long, global = true, env = "WHOSENT_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match terminal::arguments() {
        Ok(Arguments { command, data }) => {
            command.run(data).await.unwrap_or_else(|error| terminal::failed(&error, ExitCode::FAILURE))
        }
        Err(status) => status,
    }
}
