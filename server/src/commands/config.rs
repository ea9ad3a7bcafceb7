use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::TempDir;
use whosent_identity::Viewer;
use whosent_log::Ledger;
use whosent_machine::write_whole;

use super::say;
use crate::{
    configuration::{self, Document, Options, Plan, Secrets},
    store::Store,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the configuration as TOML. It holds no secret
    Export,
    /// Make the installation match a file, also from an empty data folder. Each change is recorded
    Apply(Apply),
}

#[derive(clap::Args)]
pub struct Apply {
    file: PathBuf,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
    /// Also remove what the file does not have. Systems stay in any case
    #[arg(long)]
    prune: bool,
    /// Accept a policy that keeps stored parts for less time
    #[arg(long)]
    shorten_retention: bool,
    /// Write each new ingest key and secret to a file in this folder, and not to standard output
    #[arg(long, value_name = "DIR")]
    secrets_to: Option<PathBuf>,
}

impl Command {
    pub async fn run(self, store: &Store) -> Result<()> {
        match self {
            Self::Export => {
                store
                    .with_existing(async |ledger| {
                        say(configuration::export(ledger, &Viewer::operator()).await?.trim_end())
                    })
                    .await
            }
            Self::Apply(apply) => apply.run(store).await,
        }
    }
}

impl Apply {
    async fn run(self, store: &Store) -> Result<()> {
        let cannot_use = || format!("nothing was changed, since {} cannot be used", self.file.display());
        let text = std::fs::read_to_string(&self.file).with_context(cannot_use)?;
        let options = Options {
            by: Viewer::operator(),
            authority: None,
            secrets: Secrets::beside(&self.file),
            prune: self.prune,
            may_shorten_retention: self.shorten_retention,
        };
        let run = async |ledger: &Ledger, is_real: bool| {
            let document = Document::parse(&text).with_context(cannot_use)?;
            let plan = configuration::plan(ledger, document, &options).await.with_context(cannot_use)?;
            match (is_real, self.dry_run) {
                (_, true) => show(&plan),
                (true, false) => self.carry_out(plan).await,
                (false, false) => Ok(()),
            }
        };
        // Neither a dry run nor a file with a fault may set an installation up, so they get one that is thrown away.
        if store.require_keys().is_err() {
            let scratch = TempDir::new()?;
            let empty = Store { data: Some(scratch.path().into()), database: None, key_command: None, ..store.clone() };
            empty.with(async |ledger| run(ledger, false).await).await?;
            if self.dry_run {
                return Ok(());
            }
        }
        store.setting_up_if(!self.dry_run, async |ledger| run(ledger, true).await).await
    }

    async fn carry_out(&self, plan: Plan<'_>) -> Result<()> {
        if let Some(folder) = &self.secrets_to {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot use {}", folder.display()))?;
        }
        let count = plan.steps.len();
        for (done, step) in plan.steps.into_iter().enumerate() {
            let failed = || {
                format!("{} failed, after {done} of {count} changes; mend that and apply the file again", step.place)
            };
            let issued = step.change.await.with_context(failed)?.secret;
            say(step.text)?;
            match (issued, &self.secrets_to) {
                (None, _) => {}
                (Some(secret), None) => say(format!("    Its secret, shown only this once: {secret}"))?,
                (Some(secret), Some(folder)) => {
                    let file = folder.join(&step.place);
                    write_whole(&file, &format!("{secret}\n"))?;
                    say(format!("    Its secret is in {}", file.display()))?;
                }
            }
        }
        conclude(&plan.left, count, "made")
    }
}

fn show(plan: &Plan) -> Result<()> {
    plan.steps.iter().try_for_each(|step| say(&step.text))?;
    conclude(&plan.left, plan.steps.len(), "to make")
}

fn conclude(left: &[String], count: usize, verb: &str) -> Result<()> {
    left.iter().try_for_each(|place| say(format!("  {place} is not in the file, and stays")))?;
    say(match count {
        0 => "There is nothing to change.".into(),
        1 => format!("1 change {verb}."),
        _ => format!("{count} changes {verb}."),
    })
}
