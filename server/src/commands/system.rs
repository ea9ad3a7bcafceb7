use anyhow::Result;
use chrono::{NaiveDate, NaiveTime};
use whosent_evidence::law::{Declaration, Operator};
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
    /// Put on record what the system is for, and how the AI Act sees it
    Declare {
        name: String,
        #[arg(long)]
        purpose: String,
        /// provider, deployer or both
        #[arg(long)]
        role: Operator,
        /// It is not high-risk unless this is given
        #[arg(long)]
        high_risk: bool,
        /// Such as I, "III 1(a)" or "III 5(b)"
        #[arg(long, value_name = "POINT")]
        annex: Option<String>,
        /// When it was placed on the market or put into service, if it has been
        #[arg(long, value_name = "DATE")]
        placed: Option<NaiveDate>,
        /// Who oversees it. A post lasts longer than a name
        #[arg(long)]
        overseer: String,
        /// Union or national law sets the two verifiers of Article 14(5) aside
        #[arg(long)]
        two_verifiers_waived: bool,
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
            Self::Declare { name, purpose, role, high_risk, annex, placed, overseer, two_verifiers_waived } => {
                let placed = placed.map(|day| day.and_time(NaiveTime::MIN).and_utc().into());
                let declaration = Declaration { operator: role, high_risk, annex, placed, two_verifiers_waived };
                ledger.declare(&operator, &name, declaration, &purpose, &overseer).await?;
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
