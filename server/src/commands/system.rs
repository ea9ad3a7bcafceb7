use anyhow::Result;
use whosent_ledger::{Ledger, Viewer};

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a system and its log
    Add {
        name: String,
        /// How pages and reports name it
        #[arg(long)]
        title: Option<String>,
    },
    /// Print each system's name, number of records and title
    List,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add { name, title } => {
                let head = ledger.add_system(&operator, &name, title.as_deref()).await?;
                eprintln!("Created the system {name}. Its verifier key is {}", head.key);
            }
            Self::List => {
                for head in ledger.administered_systems(&operator).await? {
                    say(format!("{}\t{}\t{}", head.name, head.checkpoint.size, head.title))?;
                }
            }
        }
        Ok(())
    }
}
