use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use whosent_identity::{Authority, Issuer, OidcClient, Rechecked, RoleRule, Viewer, accounts::leavers, settings};
use whosent_log::Ledger;
use whosent_tokens::jwt::ClaimRule;

use super::{read_text, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Trust an identity provider, or replace the one with that name
    Add(Box<Add>),
    /// Stop trusting it. Its people's sessions and its tokens end at once
    Remove { name: String },
    /// Ask it now, and not within the hour, whether each of its people is still there
    Recheck { name: String },
    /// Print each issuer, and what it is trusted with
    List,
}

#[derive(clap::Args)]
pub struct Add {
    /// For the sign-in page and the redirect URI
    name: String,
    /// Exactly as its tokens have it in "iss"
    #[arg(long)]
    url: String,
    /// Whosent's client id there
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// A file with Whosent's client secret
    #[arg(long, value_name = "FILE", requires = "client_id")]
    client_secret_file: Option<PathBuf>,
    /// Let people sign in whose claims meet this rule, such as 'email=*@example.com && groups=staff'
    #[arg(long, value_name = "RULE", requires = "client_id")]
    human: Option<ClaimRule>,
    /// Give a role by a claim, such as auditor:groups=audit or responder@lending:roles=on-call
    #[arg(long = "role", value_name = "ROLE[@SYSTEM]:RULE", requires = "human")]
    roles: Vec<RoleRule>,
    /// A scope to ask for beside openid, profile and email
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<String>,
    /// Let agents present its access tokens
    #[arg(long)]
    accept_tokens: bool,
    /// An audience that stands for the whole gateway in those tokens
    #[arg(long, requires = "accept_tokens")]
    audience: Option<String>,
    /// Whose chains it may start; one * stands for any text [default: everyone's with --human, else nobody's]
    #[arg(long, value_name = "SUBJECT")]
    vouches_for: Vec<String>,
    /// A JWK Set to use in place of the keys that it publishes
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
}

impl Command {
    pub async fn run(self, ledger: &Ledger, authority: &Authority) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Add(add) => {
                let issuer = add.into_issuer()?;
                settings::put(ledger, &operator, &issuer).await?;
                if issuer.sign_in().is_some() {
                    eprintln!("Register this redirect URI at the provider: {}", authority.callback_url(&issuer.name));
                    eprintln!("Register this back-channel logout URI there: {}", authority.logout_url(&issuer.name));
                }
                Ok(())
            }
            Self::Remove { name } => Ok(settings::remove::<Issuer>(ledger, &operator, &name).await?),
            Self::Recheck { name } => recheck(ledger, authority, &name).await,
            Self::List => settings::all::<Issuer>(ledger)
                .await?
                .iter()
                .try_for_each(|issuer| say(format!("{}\t{}\t{}", issuer.name, issuer.url, issuer.terms().join("; ")))),
        }
    }
}

async fn recheck(ledger: &Ledger, authority: &Authority, name: &str) -> Result<()> {
    let without_token = leavers::hasten_rechecks(ledger, &Viewer::operator(), name).await?;
    let mut confirmed = 0;
    let mut left = 0;
    let mut failed = 0;
    while let Some(outcome) = authority.recheck_next().await? {
        match outcome {
            Rechecked::Confirmed => confirmed += 1,
            Rechecked::Left => left += 1,
            Rechecked::Failed(error) => {
                eprintln!("{error}");
                failed += 1;
            }
        }
    }
    say(format!("{confirmed} confirmed, {left} left, {without_token} without a refresh token"))?;
    ensure!(failed == 0, "{failed} could not be checked");
    Ok(())
}

impl Add {
    fn into_issuer(self) -> Result<Issuer> {
        let secret = self.client_secret_file.as_deref().map(read_text).transpose()?;
        let keys = self.keys.as_deref().map(|file| read_text(file)?.parse().context("cannot use the JWK Set"));
        let issuer = Issuer {
            name: self.name,
            url: self.url,
            client: self.client_id.map(|id| OidcClient { id, secret }),
            human: self.human,
            roles: self.roles,
            scopes: self.scopes,
            accepts_tokens: self.accept_tokens,
            audience: self.audience,
            vouches_for: self.vouches_for,
            keys: keys.transpose()?,
        };
        Ok(issuer.with_default_vouching())
    }
}
