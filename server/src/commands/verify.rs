use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::ExitCode,
    str::FromStr,
    sync::mpsc,
};

use anyhow::{Context, Result, ensure};
use chrono::{TimeDelta, Utc};
use whosent_analysis::pack;
use whosent_evidence::{
    Period, Timestamp, VerifierKey,
    verify::{BundleVerifier, Expected, Failure, Observer, Status, Verdict},
};

use super::{
    PeriodArguments, progress_bar, read_checkpoint, read_keys, read_text, say, trust_set::read_trust_set, verify_crumb,
};

/// So few stay in the processor's cache.
const BYTES_PER_READ: u64 = 256 << 10;
const EXIT_INCOMPLETE: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if it passed under a pinned key (a person is proven only with --issuers); 1 if one failed; 2 if the file or \
                        the arguments cannot be read; 3 if nothing failed but something was not checked."
)]
pub struct Verify {
    /// A bundle, an evidence pack, or a Crumb ledger.jsonl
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
    /// A C2SP policy file: the witnesses that you trust, and how many must have cosigned
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Count no cosignature that is older than this, such as 90m, 24h or 7d
    #[arg(long, value_name = "AGE", requires = "policy", value_parser = age)]
    max_age: Option<TimeDelta>,
    /// A Sigstore trusted_root.json, to check timestamps with in place of the public Rekor's key
    #[arg(long, value_name = "FILE")]
    rekor_root: Option<PathBuf>,
    /// A PEM file with the root certificates of the timestamp authorities that you trust
    #[arg(long, value_name = "FILE")]
    tsa_roots: Option<PathBuf>,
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
        let is_plain = self.since.is_empty()
            && self.period.period()? == Period::ALL
            && self.policy.is_none()
            && self.rekor_root.is_none()
            && self.tsa_roots.is_none();
        ensure!(
            is_plain,
            "--since, --from, --to, --policy, --rekor-root and --tsa-roots do not apply to a Crumb ledger"
        );
        verify_crumb::run(&self.file, &verify_crumb::trust(self.key.as_deref(), self.issuers.as_deref())?, self.json)
    }

    fn bundle(&self) -> Result<Status> {
        let expected = Expected {
            key: self.key.as_deref().map(read_key).transpose()?,
            kept: self.since.iter().map(|file| read_checkpoint(file)).collect::<Result<_>>()?,
            period: self.period.period()?,
            accept_selection: self.selection,
            issuers: self.issuers.as_deref().map(read_trust_set).transpose()?.unwrap_or_default(),
            policy: self.policy.as_deref().map(parse_file).transpose()?,
            cosigned_since: self.max_age.map(|age| Timestamp::from(Utc::now()).plus(-age)),
            rekor: self.rekor_root.as_deref().map(parse_file).transpose()?,
            tsa_roots: self.tsa_roots.as_deref().map(parse_file).transpose()?,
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
    let keys = read_keys("--key", argument)?;
    <[_; 1]>::try_from(keys)
        .map(|[key]| key)
        .ok()
        .context("--key takes one key; list several as log lines in a --policy")
}

fn parse_file<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(path: &Path) -> Result<T> {
    read_text(path)?.parse().with_context(|| format!("cannot use {}", path.display()))
}

fn age(text: &str) -> Result<TimeDelta, &'static str> {
    let seconds = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)]
        .into_iter()
        .find_map(|(unit, seconds)| Some(i64::from(text.trim().strip_suffix(unit)?.parse::<u32>().ok()?) * seconds));
    let age = seconds.and_then(TimeDelta::try_seconds).filter(|age| age.num_days() <= 36_500);
    age.ok_or("it must be a whole number with s, m, h or d, of at most 100 years")
}

fn verify_file(path: &Path, expected: Expected) -> io::Result<Verdict> {
    let file = File::open(path)?;
    let bar = progress_bar(file.metadata()?.len());
    let mut file = BufReader::new(bar.wrap_read(file));
    if pack::is_pack(file.fill_buf()?) {
        return Ok(pack::verify(file, expected, feed));
    }
    let mut verifier = BundleVerifier::new(expected);
    feed(&mut file, &mut verifier).map(|()| verifier.finish())
}

/// This thread parses, and the others check the signatures that it has gathered.
fn feed(bundle: &mut dyn Read, verifier: &mut BundleVerifier<impl Observer>) -> io::Result<()> {
    let mut unsettled = VecDeque::new();
    let mut piece = Vec::new();
    loop {
        piece.clear();
        let is_over = verifier.has_stopped() || bundle.take(BYTES_PER_READ).read_to_end(&mut piece)? == 0;
        verifier.feed(&piece);
        while let Some(batch) = verifier.take_batch() {
            let (answer, answered) = mpsc::channel();
            rayon::spawn(move || drop(answer.send(batch.check())));
            unsettled.push_back(answered);
        }
        let kept_busy = if is_over { 0 } else { 2 * rayon::current_num_threads() };
        for answered in unsettled.drain(..unsettled.len().saturating_sub(kept_busy)) {
            verifier.settle(answered.recv().map_err(io::Error::other)?);
        }
        if is_over {
            return Ok(());
        }
    }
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
    lines.extend(
        whosent_analysis::verdict_words::findings(verdict).into_iter().map(|(label, text)| format!("{label}: {text}")),
    );
    // Text from the bundle must not be able to add a line of its own.
    lines.iter().map(|line| line.replace('\n', " ")).collect()
}
