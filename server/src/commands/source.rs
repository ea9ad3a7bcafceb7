use anyhow::Result;
use whosent_identity::{Viewer, sources};
use whosent_log::Ledger;

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new ingest key. It is shown only this once
    Add {
        name: String,
        #[arg(long)]
        system: String,
        /// Whose key it is. Its events are then put down to that person, and can name no other
        #[arg(long, value_name = "SUBJECT")]
        person: Option<String>,
    },
    /// End a source's key. Adding the source again gives it a new one
    Revoke {
        name: String,
        #[arg(long)]
        system: String,
    },
    /// Print each source's name, its state, when it was first added, and its person
    List {
        #[arg(long)]
        system: String,
    },
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add { name, system, person } => {
                say(sources::add(ledger, &operator, &system, &name, person.as_deref()).await?.expose())?;
            }
            Self::Revoke { name, system } => sources::revoke(ledger, &operator, &system, &name).await?,
            Self::List { system } => {
                for source in sources::list(ledger, &operator, &system).await? {
                    let state = if source.revoked { "revoked" } else { "active" };
                    let person = source.subject.unwrap_or_default();
                    say(format!("{}\t{state}\t{}\t{person}", source.name, source.created.brief()))?;
                }
            }
        }
        Ok(())
    }
}
