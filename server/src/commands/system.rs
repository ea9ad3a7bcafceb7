use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime};
use whosent_analysis::law::Description;
use whosent_evidence::{Circumstance, Declaration, Hours, Operator};
use whosent_governance::{declarations, pauses};
use whosent_identity::{Viewer, systems};
use whosent_log::Ledger;

use super::{PeriodArguments, say};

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
    Declare(Box<Declare>),
    /// Put on record that the system, or one source, is meant to send nothing for a time
    Pause {
        name: String,
        #[command(flatten)]
        period: PeriodArguments,
        /// Only this source pauses
        #[arg(long)]
        source: Option<String>,
        #[arg(long)]
        reason: String,
    },
    /// Print each system's name, number of records and title
    List,
}

#[derive(clap::Args)]
pub struct Declare {
    name: String,
    #[arg(long)]
    purpose: String,
    /// provider, deployer or both
    #[arg(long)]
    role: Operator,
    /// The system is not high-risk unless this is given
    #[arg(long)]
    high_risk: bool,
    /// Such as "I A", "I B", "III 1(a)" or "III 5(b)"
    #[arg(long, value_name = "POINT")]
    annex: Option<String>,
    /// When it was placed on the market or put into service, if it has been
    #[arg(long, value_name = "DATE")]
    placed: Option<NaiveDate>,
    /// When its design changed significantly, which brings an older system under the Act
    #[arg(long, value_name = "DATE")]
    changed: Option<NaiveDate>,
    /// Who oversees it. A post lasts longer than a name
    #[arg(long)]
    overseer: String,
    /// Your legal entity
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// The system's provider
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The version that is in use
    #[arg(long, value_name = "VERSION")]
    system_version: Option<String>,
    /// When it is expected to be in use, such as "Mon-Fri 08:00-18:00 Europe/Berlin". Otherwise that is always
    #[arg(long)]
    hours: Option<Hours>,
    /// The system is meant for use by a public authority
    #[arg(long)]
    public_authority: bool,
    /// You are a financial institution, under DORA
    #[arg(long)]
    financial_institution: bool,
    /// The system is used at the workplace, on workers
    #[arg(long)]
    workplace: bool,
    /// The system's provider has equivalent duties to report incidents, as Article 73(9) or (10) means it
    #[arg(long)]
    equivalent_reporting: bool,
    /// You are an essential or important entity under NIS2
    #[arg(long)]
    nis2: bool,
    /// Union or national law sets the two verifiers of Article 14(5) aside
    #[arg(long)]
    two_verifiers_waived: bool,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add { name, title } => {
                let head = systems::add(ledger, &operator, &name, title.as_deref()).await?;
                eprintln!("Created the system {name}. Its verifier key is {}", head.key);
            }
            Self::Declare(declare) => declare.run(ledger).await?,
            Self::Pause { name, period, source, reason } => {
                let period = period.period()?;
                let ends = period.from.zip(period.to).context("a pause needs --from and --to")?;
                pauses::plan(ledger, &operator, &name, ends, source.as_deref(), &reason).await?;
            }
            Self::List => {
                for head in systems::administered(ledger, &operator).await? {
                    say(format!("{}\t{}\t{}", head.name, head.checkpoint.size, head.title))?;
                }
            }
        }
        Ok(())
    }
}

impl Declare {
    async fn run(self, ledger: &Ledger) -> Result<()> {
        let start = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc().into();
        let circumstances = [
            (self.public_authority, Circumstance::PublicAuthority),
            (self.financial_institution, Circumstance::FinancialInstitution),
            (self.workplace, Circumstance::Workplace),
            (self.equivalent_reporting, Circumstance::EquivalentReporting),
            (self.nis2, Circumstance::Nis2),
        ];
        let declaration = Declaration {
            operator: self.role,
            high_risk: self.high_risk,
            annex: self.annex,
            placed: self.placed.map(start),
            changed: self.changed.map(start),
            two_verifiers_waived: self.two_verifiers_waived,
            circumstances: circumstances.into_iter().filter_map(|(is_given, one)| is_given.then_some(one)).collect(),
            hours: self.hours,
        };
        let description = Description {
            entity: self.entity,
            provider: self.provider,
            version: self.system_version,
            ..Description::new(&self.purpose, &self.overseer)
        };
        Ok(declarations::declare(ledger, &Viewer::operator(), &self.name, declaration, description).await?)
    }
}
