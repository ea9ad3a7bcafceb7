use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use whosent_document::text::connection_code;
use whosent_evidence::Hash;

use crate::{
    connection::{Connection, Owner},
    settings::Settings,
    spool::Spool,
    terminal::{origin, say},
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
    pub async fn run(self, folder: &Path) -> Result<()> {
        // A file that cannot be edited is found out before anyone signs in.
        Settings::read_all()?;
        let Some(url) = &self.url else {
            Settings::read_all()?.into_iter().try_for_each(|settings| settings.save(None).map(drop))?;
            Connection::forget(folder)?;
            tell_of_unsent(folder)?;
            return say("The hooks are removed. An admin can revoke the key.");
        };
        let (connection, owner) = connect(url, folder).await?;
        connection.save(&owner, folder)?;
        tell_of_unsent(folder)?;
        let Owner { system, person } = owner;
        let name = person.map_or("nobody".into(), |person| person.subject);
        say(format!("This machine now records to {system} at {url}, in the name of {name}."))?;
        let program = std::env::current_exe()?;
        let folder = folder.to_string_lossy();
        let command = shlex::try_join([&*program.to_string_lossy(), "hook", "--data", &folder])?;
        Settings::read_all()?.into_iter().try_for_each(|settings| match settings.managed_file() {
            // With hooks of their own too, each event would be sent twice.
            Some(file) => settings
                .save(None)
                .and_then(|_| say(format!("Your organisation has set the hooks, in {}.", file.display()))),
            None => say(settings.save(Some(&command))?),
        })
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
    let mut random = [0; 32];
    getrandom::fill(&mut random)?;
    let key = format!("whosent_ingest_{}", BASE64_URL_SAFE_NO_PAD.encode(random));
    let connection = Connection::new(url, &key)?;
    let hash = Hash::of(&[key.as_bytes()]).to_string();
    connection.owner().await?;
    say(format!(
        "Open this page and sign in. It should show the code {}.\n\n{url}/connect?key={hash}\n",
        connection_code(&hash)
    ))?;
    for _ in 0..POLLS {
        tokio::time::sleep(BETWEEN_POLLS).await;
        if let Ok(Some(owner)) = connection.owner().await {
            return Ok((connection, owner));
        }
    }
    bail!("nobody confirmed within ten minutes; run it again")
}
