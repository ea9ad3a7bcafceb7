use std::path::PathBuf;

use anyhow::{Context, Result};
use whosent_evidence::Hash;
use whosent_identity::{
    MailServer, Viewer,
    settings::{self, mail::checked_address},
};
use whosent_log::{Ledger, keys::random};

use super::{read_text, say};
use crate::delivery::mail;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send e-mail through that server, such as smtp://mail.example.com:587 or smtps://mail.example.com
    Set {
        url: String,
        /// The sender's address
        #[arg(long, value_name = "ADDRESS")]
        from: String,
        #[arg(long, requires = "password_file")]
        user: Option<String>,
        #[arg(long, value_name = "FILE", requires = "user")]
        password_file: Option<PathBuf>,
    },
    /// Send one e-mail now, and say why if that fails
    Test { address: String },
    /// Stop sending e-mail
    Remove,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        match self {
            Self::Set { url, from, user, password_file } => {
                let password = password_file.map(|file| read_text(&file)).transpose()?;
                let login = user.zip(password.map(|password| password.trim().into()));
                let server = MailServer { url: url.trim().into(), from: checked_address(&from)?, login };
                Ok(settings::put(ledger, &Viewer::operator(), &server).await?)
            }
            Self::Test { address } => {
                let server = settings::find(ledger, MailServer::KEY)
                    .await?
                    .context("no mail server is set; run whosent mail set")?;
                let text = "E-mail from Whosent reaches you";
                mail::send(&server, &checked_address(&address)?, Hash(random()?), text, format!("{text}.\n")).await?;
                say("The mail server has accepted it.")
            }
            Self::Remove => Ok(settings::remove::<MailServer>(ledger, &Viewer::operator(), MailServer::KEY).await?),
        }
    }
}
