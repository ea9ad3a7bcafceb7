//! Where an installation's data is, and at which address people reach it.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use whosent_gateway::sandbox::Sandbox;
use whosent_identity::{Authority, DEFAULT_TOKEN_SECONDS};
use whosent_log::{Ledger, Options, loss};
pub use whosent_machine::terminal::{origin, platform_folder};

use crate::{clock, config, key_command::KeyCommand};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:7380";
/// A server leaves its address here, for the links that commands print.
const ADDRESS_FILE: &str = "address";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Installation")]
pub struct Store {
    /// The configuration file [default: whosent.toml in the data folder, if it is there]
    #[arg(long, global = true, env = "WHOSENT_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The folder for the keys and the SQLite file [default: the platform's data folder]
    #[arg(long, global = true, env = "WHOSENT_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A postgres:// or sqlite:// URL, in place of the SQLite file in that folder
    #[arg(long, global = true, env = "WHOSENT_DATABASE", value_name = "URL", hide_env_values = true)]
    pub database: Option<String>,
    /// Where people reach the web app [default: the address that the server listens on]
    #[arg(long, global = true, env = "WHOSENT_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub public_url: Option<String>,
    /// A command that prints the key under which the key folder is encrypted
    #[arg(long, global = true, env = "WHOSENT_KEY_COMMAND", value_name = "COMMAND", hide_env_values = true,
        value_parser = KeyCommand::parse)]
    pub key_command: Option<KeyCommand>,
    /// Go on although the clock is more than a year past the newest record
    #[arg(long, global = true)]
    pub accept_clock: bool,
}

impl Store {
    pub fn folder(&self) -> Result<PathBuf> {
        self.data.clone().map_or_else(|| platform_folder("whosent"), Ok)
    }

    pub fn options(&self) -> Result<Options> {
        let options = Options::new(self.folder()?, self.database.clone());
        let has_keys = fs::read_dir(options.key_folder().path).is_ok_and(|mut files| files.next().is_some());
        let run = if has_keys { KeyCommand::key } else { KeyCommand::repeatable_key };
        let wrapping_key = self.key_command.as_ref().map(run).transpose()?;
        Ok(Options { clock: Arc::new(clock::now), wrapping_key, ..options })
    }

    /// Opens the ledger for `work`, and closes it whatever comes of that. It sets up a new data folder, so it is only
    /// for the commands that begin an installation.
    pub async fn with<T>(&self, work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> Result<T> {
        self.with_ledger(self.options()?, unless_behind(work)).await
    }

    /// For commands that need an installation: a mistyped path or a lost database must not be set up afresh, and then pass a check.
    pub async fn with_existing<T>(&self, work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> Result<T> {
        self.even_if_behind(unless_behind(work)).await
    }

    pub async fn setting_up_if<T>(&self, may_set_up: bool, work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> Result<T> {
        if may_set_up { self.with(work).await } else { self.with_existing(work).await }
    }

    /// For the commands that find and mend a loss.
    pub async fn even_if_behind<T>(&self, work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> Result<T> {
        self.require_keys()?;
        self.with_ledger(Options { set_up: false, ..self.options()? }, work).await
    }

    pub fn require_keys(&self) -> Result<()> {
        let folder = self.folder()?;
        ensure!(folder.join("keys").is_dir(), "{} is not a Whosent data folder: it has no keys", folder.display());
        Ok(())
    }

    pub fn address(&self) -> Result<String> {
        let last_served = fs::read_to_string(self.folder()?.join(ADDRESS_FILE)).ok();
        Ok(self.public_url.clone().or(last_served).unwrap_or_else(|| format!("http://{DEFAULT_LISTEN}")))
    }

    /// For the URLs that commands print.
    pub fn authority(&self, ledger: &Ledger) -> Result<Authority> {
        Ok(Authority::new(ledger.clone(), &self.address()?, DEFAULT_TOKEN_SECONDS))
    }

    pub fn sandbox(&self) -> Result<Sandbox> {
        Ok(Sandbox::new(self.folder()?, config::find(self), self.database.clone()))
    }

    pub fn note_address(&self, address: &str) -> Result<()> {
        let file = self.folder()?.join(ADDRESS_FILE);
        fs::write(&file, address).with_context(|| format!("cannot write {}", file.display()))
    }

    async fn with_ledger<T>(&self, options: Options, work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = Ledger::open(options).await?;
        let result = async {
            self.require_plausible_clock(&ledger).await?;
            work(&ledger).await
        };
        let result = result.await;
        ledger.close().await;
        result
    }

    async fn require_plausible_clock(&self, ledger: &Ledger) -> Result<()> {
        let newest = ledger.last_recorded().await?;
        clock::not_before(newest);
        let now = ledger.now();
        ensure!(
            self.accept_clock || now <= newest.plus(clock::LONGEST_PAUSE),
            "this machine's clock says {}, and the newest record is of {}. A wrong time would stay in the log, and have \
             retention delete early. Set the clock, or if it is right give --accept-clock",
            now.brief(),
            newest.brief()
        );
        Ok(())
    }
}

fn unless_behind<T>(work: impl AsyncFnOnce(&Ledger) -> Result<T>) -> impl AsyncFnOnce(&Ledger) -> Result<T> {
    async |ledger: &Ledger| {
        loss::require_none(ledger).await?;
        work(ledger).await
    }
}
