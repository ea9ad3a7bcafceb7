//! One module for each command.

pub mod agent;
pub mod anchor;
pub mod backup;
pub mod check;
pub mod config;
pub mod erase;
pub mod export;
mod files;
pub mod handover;
pub mod import;
pub mod inspect;
pub mod issuer;
pub mod key;
pub mod mail;
mod progress;
pub mod reconcile;
pub mod recover;
pub mod report;
pub mod retention;
pub mod serve;
pub mod siem;
pub mod sign_in;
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

use anyhow::{Result, anyhow};
use chrono_tz::Tz;
pub use files::{read_checkpoint, read_keys};
pub use progress::progress_bar;
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{parse_time, parse_zone};
pub use whosent_machine::terminal::{printable, read_text, say, warn};
use whosent_service::period::{PeriodError, parse_period};

#[derive(Clone, clap::Args)]
pub struct PeriodArguments {
    /// The first day or moment of the period: a date, or an RFC 3339 time
    #[arg(long, value_name = "T")]
    from: Option<String>,
    /// The period's last day, or the first moment after it
    #[arg(long, value_name = "T")]
    to: Option<String>,
    /// The zone of dates, and of the times in a CSV or PDF
    #[arg(long, default_value = "UTC", value_parser = parse_zone)]
    pub zone: Tz,
}

impl PeriodArguments {
    pub fn period(&self) -> Result<Period> {
        parse_period(self.from.as_deref(), self.to.as_deref(), self.zone).map_err(|error| match error {
            PeriodError::From(cause) => anyhow!(cause).context("--from"),
            PeriodError::To(cause) => anyhow!(cause).context("--to"),
            PeriodError::Reversed => anyhow!("the period is reversed: --from must lie before --to"),
        })
    }
}

pub fn time(text: &str) -> Result<Timestamp, whosent_log::Error> {
    parse_time(text, Tz::UTC)
}
