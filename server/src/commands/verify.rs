use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use whosent_evidence::{
    Period, VerifierKey,
    verify::{BundleVerifier, CheckState, Coverage, Expected, Failure, SignatureBatch, Status, Verdict},
};

use super::{PeriodArguments, progress_bar, read_checkpoint, read_text, say, trust_set::read_trust_set, verify_crumb};

const BYTES_PER_READ: u64 = 4 << 20;
const EXIT_INCOMPLETE: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if it passed under a pinned key (a person is proven only with --issuers); 1 if one failed; 2 if the file or \
                        the arguments cannot be read; 3 if nothing failed but something was not checked."
)]
pub struct Verify {
    /// The bundle, or a Crumb ledger.jsonl
    file: PathBuf,
    /// The log's verifier key, or a file that holds it. Obtain it apart from the bundle. For Crumb, its ledger.pub
    #[arg(long)]
    key: Option<String>,
    /// A file with a checkpoint that you kept. The log must extend it
    #[arg(long, value_name = "CHECKPOINT")]
    since: Vec<PathBuf>,
    #[command(flatten)]
    period: PeriodArguments,
    /// Accept a selection, which proves nothing about completeness
    #[arg(long)]
    selection: bool,
    /// A JSON file that names the issuers' keys that you obtained separately. Only these prove a person
    #[arg(long, value_name = "FILE")]
    issuers: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let status =
            if whosent_transcripts::crumb::is_ledger(&self.file) { self.crumb_ledger()? } else { self.bundle()? };
        Ok(match status {
            Status::Passed => ExitCode::SUCCESS,
            Status::Failed => ExitCode::FAILURE,
            Status::Incomplete => ExitCode::from(EXIT_INCOMPLETE),
        })
    }

    fn crumb_ledger(&self) -> Result<Status> {
        let is_plain = self.since.is_empty() && self.period.period()? == Period::ALL;
        ensure!(is_plain, "--since, --from and --to do not apply to a Crumb ledger");
        verify_crumb::run(&self.file, &verify_crumb::trust(self.key.as_deref(), self.issuers.as_deref())?, self.json)
    }

    fn bundle(&self) -> Result<Status> {
        let expected = Expected {
            key: self.key.as_deref().map(read_key).transpose()?,
            kept: self.since.iter().map(|file| read_checkpoint(file)).collect::<Result<_>>()?,
            period: self.period.period()?,
            accept_selection: self.selection,
            issuers: self.issuers.as_deref().map(read_trust_set).transpose()?.unwrap_or_default(),
        };
        let verdict =
            verify_file(&self.file, expected).with_context(|| format!("cannot read {}", self.file.display()))?;
        match self.json {
            true => say(serde_json::to_string(&verdict)?)?,
            false => describe(&verdict).iter().try_for_each(say)?,
        }
        Ok(verdict.status)
    }
}

fn read_key(argument: &str) -> Result<VerifierKey> {
    match Path::new(argument) {
        file if file.exists() => read_text(file)?.parse().with_context(|| format!("{argument} holds no verifier key")),
        _ => argument.trim().parse().context("--key is neither a file nor a verifier key"),
    }
}

/// While one piece is parsed, the signatures of the piece before it are checked on the other cores.
fn verify_file(path: &Path, expected: Expected) -> io::Result<Verdict> {
    let mut file = File::open(path)?;
    let bar = progress_bar(file.metadata()?.len());
    let (mut verifier, mut piece) = (BundleVerifier::new(expected), Vec::new());
    while !verifier.has_stopped() && file.by_ref().take(BYTES_PER_READ).read_to_end(&mut piece)? > 0 {
        let batches: Vec<SignatureBatch> = std::iter::from_fn(|| verifier.take_batch()).collect();
        let ((), checked): ((), Vec<_>) =
            rayon::join(|| verifier.feed(&piece), || batches.par_iter().map(SignatureBatch::check).collect());
        checked.into_iter().for_each(|batch| verifier.settle(batch));
        bar.inc(piece.len() as u64);
        piece.clear();
    }
    bar.finish_and_clear();
    Ok(verifier.finish())
}

pub(super) fn opening_lines(
    status: Status,
    failures: &[Failure],
    not_checked: &[impl std::fmt::Display],
) -> Vec<String> {
    let headline = match status {
        Status::Passed => "PASSED under the pinned key",
        Status::Failed => "FAILED",
        Status::Incomplete => "INCOMPLETE: nothing failed, but not everything was checked",
    };
    let failed = failures.iter().map(|failure| format!("failed: {failure}"));
    [headline.into()]
        .into_iter()
        .chain(failed)
        .chain(not_checked.iter().map(|gap| format!("not checked: {gap}")))
        .collect()
}

fn describe(verdict: &Verdict) -> Vec<String> {
    let mut lines = opening_lines(verdict.status, &verdict.failures, &verdict.not_checked);
    let Some(log) = &verdict.log else { return lines };
    let passed = verdict.checks.iter().filter(|&(_, &state)| state == CheckState::Passed);
    lines.extend([
        format!("passed: {}", listed(passed.map(|(check, _)| check.to_string()))),
        format!("log: {}, {} records, root {}", log.origin, log.size, log.root),
        format!("key: {}", log.key),
        format!("in the bundle: {} records, {} parts", verdict.records, verdict.disclosed_parts),
        format!("parts withheld: {}", counts(&verdict.withheld)),
        format!("actions that agree with their tokens: {}", verdict.checked_chains),
        format!("actions whose person is proven, under an issuer's key that you pinned: {}", verdict.proven),
        format!("other actions' grades, on the recorder's word: {}", counts(&verdict.unproven_grades)),
    ]);
    match &verdict.coverage {
        Some(Coverage::Run { run, complete_until, late }) => {
            lines.push(format!(
                "complete: every record written {}",
                Period { from: run.from, to: Some(*complete_until) }
            ));
            lines.extend((*late > 0).then(|| format!("written later: {late} records, which may not be all")));
        }
        Some(Coverage::Selection) => lines.push("a selection: it does not show that these are all the records".into()),
        None => {}
    }
    lines.extend(verdict.removals.iter().map(|tally| {
        let (reason, records, hours) = (tally.reason, tally.records, tally.youngest_age_hours);
        format!("removed for {reason}: parts of {records} records, none younger than {hours} hours")
    }));
    if verdict.earlier_checkpoints == 0 {
        lines.push(
            "history: no earlier checkpoint was compared, so a rewrite by the key's holder would not show".into(),
        );
    }
    lines
}

fn counts(by_name: &BTreeMap<String, u64>) -> String {
    listed(by_name.iter().map(|(name, count)| format!("{count} {name}")))
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or_else(|| "none".into())
}
