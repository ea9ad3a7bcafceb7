use anyhow::{Context, Result, ensure};
use whosent_governance::read::access;
use whosent_identity::{Viewer, systems};
use whosent_log::{Ledger, Rotation, rotation};

use super::{say, warn};
use crate::{key_command::KeyCommand, store::Store};

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Signing(Signing),
    /// Encrypt the key folder under the key that --key-command gives
    Encrypt {
        /// The command whose key the folder is encrypted under now, if it is
        #[arg(long, value_name = "COMMAND", value_parser = KeyCommand::parse)]
        old_key_command: Option<KeyCommand>,
    },
    /// Write the key folder without encryption again
    Decrypt,
}

#[derive(clap::Subcommand)]
pub enum Signing {
    /// Print the log's first verifier key, for an auditor to pin. It holds across rotations
    Show {
        #[arg(long)]
        system: String,
        /// Print the key that signs now
        #[arg(long)]
        in_force: bool,
    },
    /// Print the key that signs now of every log, for a witness
    List,
    /// Print the log's newest checkpoint, for `verify --since` to hold it to later
    Checkpoint {
        #[arg(long)]
        system: String,
    },
    /// Replace the key that signs every log, and print the new verifier keys
    Rotate,
}

impl Command {
    pub async fn run(self, store: &Store) -> Result<()> {
        match self {
            Self::Signing(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
            Self::Encrypt { old_key_command } => {
                let key = key_command_of(store)?.repeatable_key()?;
                let before = Store { key_command: old_key_command, ..store.clone() };
                let count = before.options()?.key_folder().rewrite(Some(key))?;
                say(format!(
                    "Encrypted {count} keys. Restart each server with this key command, and replace your backups of the key folder."
                ))
            }
            Self::Decrypt => {
                key_command_of(store)?;
                let count = store.options()?.key_folder().rewrite(None)?;
                say(format!(
                    "Decrypted {count} keys. Take the key command out of the settings, and restart each server."
                ))
            }
        }
    }
}

fn key_command_of(store: &Store) -> Result<&KeyCommand> {
    store.require_keys()?;
    store.key_command.as_ref().context("give --key-command, or set key_command in the configuration file")
}

impl Signing {
    async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        let head = async |system: &str| anyhow::Ok(access::reader(ledger, &operator, system).await?.head().clone());
        match self {
            Self::Show { system, in_force: false } => say(head(&system).await?.key),
            Self::Show { system, in_force: true } => say(rotation::key_in_force(ledger, &head(&system).await?)?),
            Self::List => systems::keys_in_force(ledger, &operator).await?.iter().try_for_each(say),
            Self::Checkpoint { system } => say(head(&system).await?.note.trim_end()),
            Self::Rotate => {
                report(rotation::rotate_key(ledger).await?)?;
                destroy_retired_keys(ledger).await
            }
        }
    }
}

fn report(Rotation { file, logs }: Rotation) -> Result<()> {
    eprintln!(
        "The new key is in {}. Back the key folder up, and copy its files that start with \"signing\" to every server that has its own key folder.",
        file.display()
    );
    for (name, rotated) in &logs {
        match rotated {
            Ok(key) => say(key)?,
            Err(error) => warn(format!("{name} keeps its old key: {error}")),
        }
    }
    ensure!(
        logs.iter().all(|(_, rotated)| rotated.is_ok()),
        "not every log was rotated; mend the cause and rotate again"
    );
    Ok(())
}

async fn destroy_retired_keys(ledger: &Ledger) -> Result<()> {
    let destroyed = rotation::destroy_retired_keys(ledger)
        .await
        .context("the logs are rotated, and the old key is still on disk")?;
    for file in &destroyed {
        eprintln!(
            "Deleted the retired key {}. Replace your backups of the key folder with the folder as it is now.",
            file.display()
        );
    }
    if destroyed.is_empty() {
        eprintln!("The old key stays until each witness has cosigned under the new one. Give them the keys above.");
    }
    Ok(())
}
