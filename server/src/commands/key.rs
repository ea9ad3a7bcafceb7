use anyhow::Result;
use whosent_ledger::{Ledger, Viewer};

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the log's verifier key, for an auditor to pin
    Show {
        #[arg(long)]
        system: String,
    },
    /// Print the log's newest checkpoint, for `verify --since` to hold it to later
    Checkpoint {
        #[arg(long)]
        system: String,
    },
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let (Self::Show { system } | Self::Checkpoint { system }) = &self;
        let reader = ledger.reader(&Viewer::operator(), system).await?;
        match self {
            Self::Show { .. } => say(&reader.head().key),
            Self::Checkpoint { .. } => say(reader.head().note.trim_end()),
        }
    }
}
