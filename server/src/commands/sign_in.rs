use anyhow::{Result, ensure};
use whosent_identity::{Administered, Issuer, Viewer, accounts, settings};
use whosent_log::{Ledger, SecondFactorFor, SignInRules};

use super::say;

#[derive(clap::Args)]
#[command(after_help = "A rule that is left out stays as it is.")]
pub struct SignIn {
    /// Who must have one: everyone, nobody, or privileged for admins and compliance staff at a public URL
    #[arg(long, value_name = "WHO", value_parser = who)]
    second_factor: Option<SecondFactorFor>,
    /// Have everyone sign in at a provider, but this one local account
    #[arg(long, value_name = "EMERGENCY_ACCOUNT")]
    providers_only: Option<String>,
    /// Let every local account sign in, which is the default
    #[arg(long, conflicts_with = "providers_only")]
    allow_passwords: bool,
}

impl SignIn {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let before = settings::find::<SignInRules>(ledger, SignInRules::KEY).await?.unwrap_or_default();
        let emergency_account = self.providers_only.map(|name| name.trim().to_lowercase());
        if let Some(name) = &emergency_account {
            require_way_in(ledger, name).await?;
        }
        let rules = SignInRules {
            second_factor: self.second_factor.unwrap_or(before.second_factor),
            emergency_account: emergency_account.or(before.emergency_account.clone().filter(|_| !self.allow_passwords)),
        };
        if rules.describe() != before.describe() {
            settings::put(ledger, &Viewer::operator(), &rules).await?;
        }
        say(format!("The rules are those {}.", rules.describe()))
    }
}

async fn require_way_in(ledger: &Ledger, name: &str) -> Result<()> {
    let has_provider = settings::all::<Issuer>(ledger).await?.iter().any(|issuer| issuer.sign_in().is_some());
    ensure!(has_provider, "no provider signs people in yet; add one with `whosent issuer add`");
    let accounts = accounts::list(ledger, &Viewer::operator()).await?;
    let is_local = accounts.iter().any(|account| account.name == name && account.issuer.is_none());
    ensure!(is_local, "there is no local account named {name}; add it with `whosent user add`");
    Ok(())
}

fn who(word: &str) -> Result<SecondFactorFor, &'static str> {
    word.trim().parse().map_err(|_| "it must be privileged, everyone or nobody")
}
