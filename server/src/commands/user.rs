use anyhow::{Context, Result};
use whosent_governance::parse_time;
use whosent_identity::{
    CredentialKind, HeldRole, Role, Viewer,
    accounts::{self, credentials},
};
use whosent_log::{Ledger, Secret};
use whosent_service::invitation_link;

use super::{PeriodArguments, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give an account a role. Print a one-time invitation link if it is new, or gets its first reading role after an admin had its link
    Add {
        name: String,
        #[command(flatten)]
        role: RoleArguments,
        #[command(flatten)]
        records: PeriodArguments,
        /// When the role itself ends
        #[arg(long, value_name = "T")]
        until: Option<String>,
    },
    /// Take a role away
    Remove {
        name: String,
        #[command(flatten)]
        role: RoleArguments,
    },
    /// End an account's password, second factors, sessions and tokens, and print a new invitation link
    Reset { name: String },
    /// End an account's password, sessions, tokens and directives, as when its holder leaves
    End { name: String },
    /// Print a new API token, which reads with the account's roles
    Token {
        name: String,
        /// Let it also make the changes that those roles allow
        #[arg(long)]
        write: bool,
    },
    /// Print each account and its roles
    List,
}

#[derive(clap::Args)]
pub struct RoleArguments {
    /// auditor, responder, compliance, admin or member
    #[arg(long, value_parser = role)]
    role: Role,
    /// The one system in which the role holds [default: every system]
    #[arg(long)]
    system: Option<String>,
}

impl Command {
    pub async fn run(self, ledger: &Ledger, address: &str) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add { name, role: RoleArguments { role, system }, records, until } => {
                let until = until.map(|text| parse_time(&text, records.zone)).transpose().context("--until")?;
                let held = HeldRole { role, system, period: records.period()?, until };
                let invitation = accounts::add_role(ledger, &operator, &name, &held).await?;
                eprintln!("The account is now {held}.");
                invitation.iter().try_for_each(|code| invite(address, code))
            }
            Self::Remove { name, role: RoleArguments { role, system } } => {
                Ok(accounts::remove_role(ledger, &operator, &name, role, system.as_deref()).await?)
            }
            Self::Reset { name } => invite(address, &accounts::reset(ledger, &operator, &name).await?),
            Self::End { name } => Ok(accounts::end_access(ledger, &operator, &name).await?),
            Self::Token { name, write: false } => say(credentials::add_token(ledger, &operator, &name).await?.expose()),
            Self::Token { name, write: true } => {
                say(credentials::add_writing_token(ledger, &operator, &name).await?.expose())
            }
            Self::List => accounts::list(ledger, &operator).await?.iter().try_for_each(|account| {
                let roles: Vec<String> = account.roles.iter().map(HeldRole::to_string).collect();
                let state =
                    account.issuer.as_deref().unwrap_or(if account.has_password { "active" } else { "invited" });
                let factor = if account.has_second_factor { "\tsecond factor" } else { "" };
                say(format!("{}\t{state}\t{}{factor}", account.name, roles.join("; ")))
            }),
        }
    }
}

fn invite(address: &str, code: &Secret) -> Result<()> {
    eprintln!(
        "This link sets its password. It works once, for {} days:",
        CredentialKind::Invitation.lifetime().num_days()
    );
    say(invitation_link(address, code))
}

fn role(word: &str) -> Result<Role, &'static str> {
    word.to_ascii_lowercase().parse().map_err(|_| "it must be auditor, responder, compliance, admin or member")
}
