use std::path::Path;

use anyhow::{Result, ensure};
use whosent_document::numbers::counted;
use whosent_evidence::Timestamp;

use crate::{Connection, codex, memory::last_hook, settings::Settings, spool::Spool, terminal::say};

#[derive(clap::Args)]
#[command(after_help = "It exits 1 if something keeps this machine's agents from being recorded.")]
pub struct Doctor;

/// The error is a problem, with what to do about it.
type Finding = Result<String, String>;

impl Doctor {
    pub async fn run(self, folder: &Path) -> Result<()> {
        let mut findings = match Connection::load(folder)? {
            Some(connection) => [key(&connection).await].into_iter().chain(spool(folder).await?).collect(),
            None => vec![Err("This machine is not connected. Run `whosent connect URL`.".into())],
        };
        findings.extend(Spool::left_behind(folder)?.iter().map(|waiting| {
            Err(format!(
                "Events of an earlier connection wait in {}, until their person connects again.",
                waiting.display()
            ))
        }));
        match Settings::read_all() {
            Ok(all) => {
                for settings in all {
                    findings.push(hooks(&settings, folder).await);
                }
            }
            Err(error) => findings.push(Err(format!("{error:#}."))),
        }
        for finding in &findings {
            say(finding
                .as_ref()
                .map_or_else(|problem| format!("problem  {problem}"), |fine| format!("ok       {fine}")))?;
        }
        let problems = findings.iter().filter(|finding| finding.is_err()).count();
        ensure!(problems == 0, "this machine is not fully recorded: {}", counted(problems as u64, "problem"));
        say("This machine is being recorded.")
    }
}

async fn key(connection: &Connection) -> Finding {
    let url = &connection.url;
    match connection.owner().await {
        Ok(Some(owner)) => {
            let name = owner.person.map_or("nobody".into(), |person| person.subject);
            Ok(format!("The key records to {} at {url}, in the name of {name}.", owner.system))
        }
        Ok(None) => Err(format!("The server no longer accepts this machine's key. Run `whosent connect {url}` again.")),
        Err(error) => Err(format!("The server does not answer: {error:#}.")),
    }
}

async fn spool(folder: &Path) -> Result<Vec<Finding>> {
    let spool = Spool::in_folder(folder)?;
    let waiting = match spool.waiting().await? {
        0 => Ok("No event waits to be sent.".into()),
        count => Err(format!(
            "The spool holds {} that the server has not taken. `whosent hook --flush` sends them.",
            counted(count, "event")
        )),
    };
    let (refused, kept) = spool.refused()?;
    let refused = (refused > 0)
        .then(|| Err(format!("The server has refused some events. They are in {}, with its reasons.", kept.display())));
    let overflow = spool.has_overflowed()?.then(|| {
        Err("The spool has been full, and events were dropped. Once it is sent, import the transcripts.".into())
    });
    Ok([waiting].into_iter().chain(overflow).chain(refused).collect())
}

async fn hooks(settings: &Settings, folder: &Path) -> Finding {
    let title = settings.title();
    let managed = settings.managed_file();
    let file = managed.as_deref().unwrap_or(settings.path()).display();
    if let Some(problem) = settings.problem(folder).filter(|_| managed.is_none()) {
        return Err(format!("{title} is not fully recorded: {problem}."));
    }
    if settings.needs_trust() {
        match codex::hooks_that_run().await {
            Ok((1.., 0)) => {}
            Ok((0, 0)) => {
                return Err(format!(
                    "{title} does not load the hooks in {file}. Check that its hooks are switched on."
                ));
            }
            Ok((_, others)) => {
                let others = counted(others as u64, "untrusted or disabled hook");
                return Err(format!(
                    "{title} is not recorded: it has {others} of Whosent's. Start it, and trust them under /hooks."
                ));
            }
            Err(error) => {
                return Err(format!(
                    "{title} runs only hooks that you trust, and could not be asked about them: {error:#}."
                ));
            }
        }
    }
    let last =
        last_hook(folder, settings.product()).map(|time| Timestamp::from(chrono::DateTime::<chrono::Utc>::from(time)));
    let last = last.map_or("None has run yet".into(), |time| format!("The last ran at {}", time.brief()));
    Ok(format!("{title} has all the hooks, in {file}. {last}."))
}
