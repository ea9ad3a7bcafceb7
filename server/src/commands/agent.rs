use anyhow::Result;
use whosent_identity::{
    Agent, Viewer,
    settings::{self, agent},
};
use whosent_log::Ledger;

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register an agent, and print its client secret. Adding it again replaces the secret
    Add {
        /// The agent's OAuth client id, and its name in records
        name: String,
        #[arg(long)]
        system: String,
        /// Where people return to from the consent page
        #[arg(long = "redirect-uri", value_name = "URI")]
        redirect_uris: Vec<String>,
    },
    /// End an agent's secret and the tokens that it holds
    Remove { name: String },
    /// Print each agent's name, system and redirect URIs
    List,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add { name, system, redirect_uris } => {
                say(agent::add(ledger, &operator, &system, &name, redirect_uris).await?.expose())
            }
            Self::Remove { name } => Ok(settings::remove::<Agent>(ledger, &operator, &name).await?),
            Self::List => settings::all::<Agent>(ledger).await?.iter().try_for_each(|agent| {
                say(format!("{}\t{}\t{}", agent.name, agent.system, agent.redirect_uris.join(" ")))
            }),
        }
    }
}
