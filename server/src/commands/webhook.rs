use anyhow::Result;
use whosent_identity::{
    Viewer, Webhook,
    settings::{self, webhook},
};
use whosent_log::Ledger;

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a system's notifications to a URL, and print the secret that signs them
    Set {
        url: String,
        #[arg(long)]
        system: String,
    },
    /// Stop sending them
    Remove {
        #[arg(long)]
        system: String,
    },
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        match self {
            Self::Set { url, system } => say(webhook::set(ledger, &Viewer::operator(), &system, &url).await?),
            Self::Remove { system } => Ok(settings::remove::<Webhook>(ledger, &Viewer::operator(), &system).await?),
        }
    }
}
