use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use whosent_log::Secret;

use super::say;
use crate::{
    machine::{Connection, Owner, Settings, Spool},
    store::{Store, origin},
};

const BETWEEN_POLLS: Duration = Duration::from_secs(1);
const POLLS: u32 = 600;

#[derive(clap::Args)]
#[command(after_help = "With an ingest key in WHOSENT_TOKEN, that key is stored and nobody signs in.")]
pub struct Connect {
    /// The server's address
    #[arg(value_parser = origin, required_unless_present = "remove")]
    url: Option<String>,
    /// Take the hooks out again, and forget the key
    #[arg(long, conflicts_with = "url")]
    remove: bool,
}

impl Connect {
    pub async fn run(self, store: &Store) -> Result<()> {
        let folder = std::path::absolute(store.folder()?)?;
        // A file that cannot be edited is found out before anyone signs in.
        Settings::read_all()?;
        let Some(url) = &self.url else {
            Settings::read_all()?.into_iter().try_for_each(|settings| settings.save(None).map(drop))?;
            Connection::forget(&folder)?;
            tell_of_unsent(&folder)?;
            return say("The hooks are removed. An admin can revoke the key.");
        };
        let (connection, owner) = connect(url, &folder).await?;
        connection.save(&owner, &folder)?;
        tell_of_unsent(&folder)?;
        let Owner { system, person } = owner;
        let name = person.map_or("nobody".into(), |person| person.subject);
        say(format!("This machine now records to {system} at {url}, in the name of {name}."))?;
        let program = std::env::current_exe()?;
        let folder = folder.to_string_lossy();
        let command = shlex::try_join([&*program.to_string_lossy(), "hook", "--data", &folder])?;
        Settings::read_all()?.into_iter().try_for_each(|settings| say(settings.save(Some(&command))?))
    }
}

fn tell_of_unsent(folder: &Path) -> Result<()> {
    Spool::left_behind(folder)?.iter().try_for_each(|waiting| {
        say(format!("Unsent events wait in {}, until their person connects to their system again.", waiting.display()))
    })
}

async fn connect(url: &str, folder: &Path) -> Result<(Connection, Owner)> {
    if let Some(given) = Connection::from_environment(url)? {
        let owner = given.owner().await?.context("the server does not know the key in WHOSENT_TOKEN")?;
        return Ok((given, owner));
    }
    if let Some(stored) = Connection::load(folder)?.filter(|stored| stored.url == url)
        && let Some(owner) = stored.owner().await?
    {
        return Ok((stored, owner));
    }
    let key = Secret::ingest_key()?;
    let connection = Connection::new(url, key.expose())?;
    let hash = key.hash().to_string();
    connection.owner().await?;
    say(format!(
        "Open this page and sign in. It should show the code {}.\n\n{url}/connect?key={hash}\n",
        whosent_app::connection_code(&hash)
    ))?;
    for _ in 0..POLLS {
        tokio::time::sleep(BETWEEN_POLLS).await;
        if let Ok(Some(owner)) = connection.owner().await {
            return Ok((connection, owner));
        }
    }
    bail!("nobody confirmed within ten minutes; run it again")
}
