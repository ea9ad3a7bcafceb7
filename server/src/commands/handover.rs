use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use whosent_analysis::session::Session;
use whosent_governance::handover;
use whosent_identity::{Viewer, accounts::credentials};
use whosent_machine::TOKEN_VARIABLE;
use whosent_transcripts::secrets::remove_secrets_from_step;
use whosent_transcripts::{
    Plan,
    handover::{Form, sessions},
};

use super::{progress_bar, warn};
use crate::store::Store;

#[derive(clap::Args)]
#[command(
    after_help = "From the ledger it holds what an auditor may read. With an API token in WHOSENT_TOKEN, it holds what that \
                        account's roles and grants allow."
)]
pub struct Handover {
    /// Transcript files, or folders to search
    #[arg(value_name = "PATH", required_unless_present = "system", conflicts_with = "system")]
    paths: Vec<PathBuf>,
    /// Take the session from this system's log
    #[arg(long, requires = "session")]
    system: Option<String>,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only what the agent of this name was told and did
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// json, markdown, or a messages array for chat or anthropic [default: markdown for a .md file, and otherwise json]
    #[arg(long, value_parser = |word: &str| word.parse::<Form>().map_err(|_| Form::KNOWN))]
    format: Option<Form>,
    /// Leave passwords, keys and tokens in what is read from files
    #[arg(long, conflicts_with = "system")]
    keep_secrets: bool,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Handover {
    pub async fn run(self, store: &Store) -> Result<()> {
        let mut sessions = match self.system.as_deref().zip(self.session.as_deref()) {
            Some((system, session)) => vec![from_ledger(store, system, session).await?],
            None => self.read_files()?,
        };
        if let Some(name) = &self.agent {
            sessions.iter_mut().for_each(|session| session.keep_only(name));
            sessions.retain(|session| !session.steps.is_empty());
            ensure!(!sessions.is_empty(), "no agent there is named {name}");
        }
        let by_name = if self.output.extension().is_some_and(|end| end == "md") { Form::Markdown } else { Form::Json };
        let text = self.format.unwrap_or(by_name).write(&sessions);
        match &self.output {
            path if path == Path::new("-") => Ok(std::io::stdout().write_all(text.as_bytes())?),
            path => fs::write(path, text).with_context(|| format!("cannot write {}", path.display())),
        }
    }

    fn read_files(&self) -> Result<Vec<Session>> {
        let is_output =
            |path: &PathBuf| path.canonicalize().ok().is_some_and(|path| self.output.canonicalize().ok() == Some(path));
        ensure!(!self.paths.iter().any(is_output), "the output would replace a transcript");
        let plan = Plan::find(&self.paths)?;
        let bar = progress_bar(plan.work());
        let (mut sessions, report) = sessions(plan, self.session.as_deref(), &|bytes| bar.inc(bytes))?;
        bar.finish_and_clear();
        report.warnings().iter().for_each(warn);
        ensure!(!sessions.is_empty(), "no such session could be read there");
        if !self.keep_secrets {
            sessions.iter_mut().flat_map(|session| &mut session.steps).for_each(remove_secrets_from_step);
        }
        Ok(sessions)
    }
}

async fn from_ledger(store: &Store, system: &str, session: &str) -> Result<Session> {
    let hand_over = async |ledger: &whosent_log::Ledger| {
        let by = match std::env::var(TOKEN_VARIABLE) {
            Ok(token) => credentials::viewer_for_token(ledger, token.trim())
                .await
                .context("WHOSENT_TOKEN is no API token in force")?,
            Err(_) => Viewer::operator(),
        };
        Ok(handover::hand_over(ledger, &by, system, session).await?)
    };
    store.with_existing(hand_over).await
}
