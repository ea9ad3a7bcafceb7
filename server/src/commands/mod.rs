//! One module for each command.

pub mod agent;
pub mod anchor;
pub mod backup;
pub mod check;
pub mod connect;
pub mod doctor;
pub mod erase;
pub mod export;
mod files;
pub mod handover;
pub mod hook;
pub mod import;
pub mod inspect;
pub mod issuer;
pub mod key;
mod output;
pub mod reconcile;
pub mod recover;
pub mod report;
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

use anyhow::{Context, Result};
use chrono_tz::Tz;
pub use files::{read_checkpoint, read_keys, read_text};
pub use output::{printable, progress_bar, say, warn};
use whosent_evidence::{Period, Timestamp};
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
