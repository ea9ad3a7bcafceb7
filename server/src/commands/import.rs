use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use whosent_identity::{Viewer, sources};
use whosent_machine::Connection;
use whosent_transcripts::{Options, Plan};

use super::{progress_bar, say, verify_crumb, warn};
use crate::{
    import::Destination,
    store::{Store, origin},
};

#[derive(clap::Args)]
pub struct Import {
    /// Transcript files, or folders to search, such as ~/.claude/projects or ~/.codex/sessions
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// With --url, the key's own system is the default
    #[arg(long, required_unless_present = "url")]
    system: Option<String>,
    /// Who directed these sessions. The records get the grade `imported`, and cannot be changed later
    #[arg(long, value_name = "SUBJECT")]
    person: Option<String>,
    /// Send them to that server, with the key from `connect` or the ingest key in WHOSENT_TOKEN
    #[arg(long, value_parser = origin)]
    url: Option<String>,
    /// For a Crumb ledger: a file with its key [default: the ledger.pub beside it]
    #[arg(long, value_name = "FILE")]
    key: Option<String>,
    /// For a Crumb ledger: the trust set to check its tokens with
    #[arg(long, value_name = "FILE")]
    issuers: Option<PathBuf>,
}

impl Import {
    pub async fn run(self, store: &Store) -> Result<()> {
        let plan = Plan::find(&self.paths)?;
        let person = self.person.as_deref().map(|subject| subject.trim().to_owned());
        let options = Options {
            person,
            for_the_record: Some(verify_crumb::trust(self.key.as_deref(), self.issuers.as_deref())?),
        };
        let Some(url) = &self.url else {
            let import = async |ledger: &whosent_log::Ledger| {
                let system = self.system.as_deref().unwrap_or_default();
                let source = sources::for_import(ledger, &Viewer::operator(), system, self.person.as_deref()).await?;
                import(Destination::Here(ledger.clone(), source.into()), plan, options).await
            };
            return store.with_existing(import).await;
        };
        let stored = Connection::load(&store.folder()?)?.filter(|connection| connection.url == *url);
        let connection = Connection::from_environment(url)?.or(stored);
        let connection = connection
            .with_context(|| format!("run `whosent connect {url}` first, or set WHOSENT_TOKEN to an ingest key"))?;
        let owner = connection.owner().await?.context("the server does not know this key")?;
        let system = &owner.system;
        ensure!(
            self.system.as_ref().is_none_or(|asked| asked == system),
            "this key writes only to the system {system}"
        );
        let own = owner.person.map(|person| person.subject);
        ensure!(
            own.is_none() || options.person.is_none() || own == options.person,
            "this key belongs to one person, and cannot name another"
        );
        import(Destination::Server(connection), plan, Options { person: own.or(options.person), ..options }).await
    }
}

async fn import(destination: Destination, plan: Plan, options: Options) -> Result<()> {
    let bar = progress_bar(plan.work());
    let imported = destination.import(plan, options, &bar).await?;
    imported.warnings().iter().for_each(warn);
    say(imported.summary())?;
    imported.added_by_kind.iter().try_for_each(|(kind, count)| say(format!("{count:>8} {kind}")))?;
    imported.require_success()
}
