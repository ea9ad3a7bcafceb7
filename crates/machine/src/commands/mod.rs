//! The commands for a team member's machine, which both programs have.

mod connect;
mod doctor;
mod hook;
mod managed;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use crate::terminal::platform_folder;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have Claude Code and Codex on this machine record to a server, in your name
    Connect(connect::Connect),
    /// Say whether this machine's agents are being recorded, and if not, why
    Doctor(doctor::Doctor),
    /// What Claude Code and Codex run, with an event on standard input
    Hook(hook::Hook),
    /// Print the settings with which an administrator puts the hooks on every machine
    Managed(managed::Managed),
}

impl Command {
    /// With no `data`, the machine's key and its spool are in the platform's data folder.
    pub async fn run(self, data: Option<PathBuf>) -> Result<ExitCode> {
        let folder =
            data.map_or_else(|| platform_folder("whosent"), Ok).and_then(|folder| Ok(std::path::absolute(folder)?));
        match self {
            Self::Connect(connect) => connect.run(&folder?).await,
            Self::Doctor(doctor) => doctor.run(&folder?).await,
            Self::Hook(hook) => return hook.run(folder).await,
            Self::Managed(managed) => managed.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
