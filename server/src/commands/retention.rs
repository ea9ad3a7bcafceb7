use anyhow::Result;
use whosent_governance::retention;
use whosent_log::Ledger;

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Remove the parts whose period has run out, and go on with queued erasures. A server does this by itself
    Run {
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let Self::Run { dry_run } = self;
        let runs = retention::run(ledger, dry_run).await?;
        for run in runs.iter().flatten() {
            let counts = run
                .removed
                .iter()
                .map(|(part, count)| format!("{count} {part}"))
                .reduce(|all, one| format!("{all}, {one}"));
            let verb = if dry_run { "would remove" } else { "removed" };
            let nothing = if run.erasures.is_empty() { "nothing" } else { "nothing for its age" };
            say(format!("{}: {verb} {}", run.system, counts.as_deref().unwrap_or(nothing)))?;
            run.erasures.iter().flat_map(|erased| erased.in_words()).try_for_each(|line| say(format!("  {line}")))?;
        }
        Ok(runs.into_iter().try_for_each(|run| run.map(drop))?)
    }
}
