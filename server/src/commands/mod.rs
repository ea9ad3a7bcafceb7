//! One module for each command. Results go to standard output, and all else to standard error.

pub mod agent;
pub mod anchor;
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
use whosent_ledger::parse_time;

#[derive(Clone, Copy, clap::Args)]
pub struct PeriodArguments {
    /// The first moment of the period: an RFC 3339 time, or a date in UTC
    #[arg(long, value_name = "T", value_parser = time)]
    from: Option<Timestamp>,
    /// The first moment after the period
    #[arg(long, value_name = "T", value_parser = time)]
    to: Option<Timestamp>,
}

impl PeriodArguments {
    pub fn period(self) -> Result<Period> {
        let period = Period { from: self.from, to: self.to };
        anyhow::ensure!(!period.is_empty(), "--from must lie before --to, which is the first moment left out");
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
