//! One module for each command. Results go to standard output, and all else to standard error.

pub mod agent;
pub mod anchor;
pub mod backup;
pub mod check;
pub mod connect;
pub mod erase;
pub mod export;
pub mod handover;
pub mod hook;
pub mod import;
pub mod inspect;
pub mod issuer;
pub mod key;
pub mod recover;
pub mod retention;
pub mod serve;
pub mod source;
pub mod system;
pub mod token;
mod trust_set;
pub mod upstream;
pub mod user;
pub mod verifier;
pub mod verify;
mod verify_crumb;
pub mod webhook;
pub mod witness;

use std::{fmt::Display, fs, io::Write, path::Path};

use anyhow::{Context, Result};
use chrono_tz::Tz;
use indicatif::{ProgressBar, ProgressStyle};
use whosent_evidence::{Period, SignedCheckpoint, Timestamp, VerifierKey};
use whosent_ledger::{parse_end, parse_time, parse_zone};

#[derive(Clone, clap::Args)]
pub struct PeriodArguments {
    /// The first day or moment of the period: a date, or an RFC 3339 time
    #[arg(long, value_name = "T")]
    from: Option<String>,
    /// Its last day, or the first moment after it
    #[arg(long, value_name = "T")]
    to: Option<String>,
    /// The zone of dates, and of the times in a CSV or PDF
    #[arg(long, default_value = "UTC", value_parser = parse_zone)]
    pub zone: Tz,
}

impl PeriodArguments {
    pub fn period(&self) -> Result<Period> {
        let from = self.from.as_deref().map(|text| parse_time(text, self.zone)).transpose().context("--from")?;
        let period =
            Period { from, to: self.to.as_deref().map(|text| parse_end(text, self.zone)).transpose().context("--to")? };
        anyhow::ensure!(!period.is_empty(), "the period is reversed: --from must lie before --to");
        Ok(period)
    }
}

pub fn time(text: &str) -> Result<Timestamp, whosent_ledger::Error> {
    parse_time(text, Tz::UTC)
}

/// Prints a line of results. Unlike `println!`, it does not panic when a pipe closes.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(&line.to_string()))?)
}

pub fn warn(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "warning: {}", printable(&text.to_string()));
}

/// Text from files and logs must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

/// It shows only on a terminal.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {eta} left  {msg}");
    ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Reads a small file as an editor or a mail program may have saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"))
}

pub fn read_checkpoint(path: &Path) -> Result<SignedCheckpoint> {
    SignedCheckpoint::from_saved(&read_text(path)?).with_context(|| format!("{} is not a checkpoint", path.display()))
}

/// The value of `flag` is a verifier key, or a file with at least one.
pub fn read_keys(flag: &str, argument: &str) -> Result<Vec<VerifierKey>> {
    if !Path::new(argument).exists() {
        return Ok(vec![
            argument.trim().parse().with_context(|| format!("{flag} is neither a file nor a verifier key"))?,
        ]);
    }
    let keys: Result<Vec<_>, _> = read_text(Path::new(argument))?.split_whitespace().map(str::parse).collect();
    let no_key = || format!("{argument} holds no verifier key");
    Some(keys.with_context(no_key)?).filter(|keys| !keys.is_empty()).with_context(no_key)
}
