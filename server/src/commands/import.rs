use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use whosent_evidence::{Header, event::Event};
use whosent_ledger::{Ledger, Viewer};
use whosent_transcripts::{FileReport, Plan, Skipped};

use super::{printable, progress_bar, say};

/// Tool results can be megabytes each, so few wait at a time.
const EVENTS_PER_BATCH: usize = 256;
const DAMAGED_LINES_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Import {
    /// Transcript files, or folders to search, such as ~/.claude/projects or ~/.codex/sessions
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    system: String,
    /// Who directed these sessions. The records get the grade `imported`, and cannot be changed later
    #[arg(long, value_name = "SUBJECT")]
    person: Option<String>,
}

#[derive(Default)]
struct Tally {
    added_by_kind: BTreeMap<String, u64>,
    known: u64,
}

impl Import {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let source = ledger.import_source(&Viewer::operator(), &self.system, self.person.as_deref()).await?;
        let plan = Plan::find(&self.paths)?;
        let bar = progress_bar(plan.work());
        let (sender, mut events) = mpsc::channel::<Event>(EVENTS_PER_BATCH);
        let reading = tokio::task::spawn_blocking({
            let bar = bar.clone();
            move || plan.read(&|bytes| bar.inc(bytes), |event| sender.blocking_send(event).is_ok())
        });
        let (mut tally, mut batch) = (Tally::default(), Vec::new());
        while events.recv_many(&mut batch, EVENTS_PER_BATCH).await > 0 {
            for receipt in ledger.record(&source, std::mem::take(&mut batch)).await? {
                match receipt.duplicate {
                    true => tally.known += 1,
                    false => *tally.added_by_kind.entry(Header::parse(&receipt.signed.header)?.kind).or_default() += 1,
                }
            }
            bar.set_message(format!("{} added", tally.added()));
        }
        bar.finish_and_clear();
        let (files, skipped) = reading.await??;
        warn_of(&files, &skipped);
        ensure!(!files.is_empty(), "no Claude Code or Codex transcript could be read there");
        if self.person.is_none() && tally.added() > 0 {
            eprintln!("warning: no --person was given, so these records trace to nobody");
        }
        say(format!(
            "Read {} files: {} records added, {} already on record.",
            files.len(),
            tally.added(),
            tally.known
        ))?;
        tally.added_by_kind.iter().try_for_each(|(kind, count)| say(format!("{count:>8} {kind}")))
    }
}

impl Tally {
    fn added(&self) -> u64 {
        self.added_by_kind.values().sum()
    }
}

fn warn_of(files: &[FileReport], skipped: &[Skipped]) {
    let warn = |text: String| eprintln!("warning: {}", printable(&text));
    for Skipped { path, reason } in skipped {
        warn(format!("skipped {}: {reason}", path.display()));
    }
    for FileReport { path, damage, .. } in files {
        for damage in damage.iter().take(DAMAGED_LINES_LISTED) {
            warn(format!("{}, line {}: {}", path.display(), damage.line, damage.problem));
        }
        if damage.len() > DAMAGED_LINES_LISTED {
            warn(format!("{}: {} more lines are damaged", path.display(), damage.len() - DAMAGED_LINES_LISTED));
        }
    }
}
