//! The table that is printed, as Markdown.

use std::{fmt, time::Duration};

use anyhow::Result;

use crate::commands::say;

#[derive(Clone, Copy)]
pub enum Figure {
    /// Records in a second.
    Rate(f64),
    Throughput(f64),
    Time(Duration),
    /// Of a whole.
    Share(f64),
    /// `None` where the system does not tell.
    Bytes(Option<u64>),
}

pub struct Row {
    work: String,
    measured: Figure,
    baseline: Option<Figure>,
}

impl Row {
    pub const HEADING: &str = "| Work | Measured | Baseline | Ratio |\n|---|---|---|---|";

    pub fn new(work: impl Into<String>, measured: Figure) -> Self {
        Self { work: work.into(), measured, baseline: None }
    }

    pub fn beside(self, baseline: impl Into<Option<Figure>>) -> Self {
        Self { baseline: baseline.into(), ..self }
    }

    pub fn print(self) -> Result<()> {
        let Self { work, measured, baseline } = self;
        let ratio =
            baseline.map(|baseline| format!("{:.2}", measured.number() / baseline.number())).unwrap_or_default();
        say(format!("| {work} | {measured} | {} | {ratio} |", baseline.map(|one| one.to_string()).unwrap_or_default()))
    }
}

impl Figure {
    fn number(self) -> f64 {
        match self {
            Self::Rate(number) | Self::Throughput(number) | Self::Share(number) => number,
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(bytes) => bytes.unwrap_or_default() as f64,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rate(rate) => write!(f, "{rate:.0}/s"),
            Self::Throughput(bytes) => write!(f, "{:.0} MB/s", bytes / 1e6),
            Self::Share(share) => write!(f, "{:.0}%", share * 100.0),
            Self::Time(time) => write!(f, "{:.2} ms", time.as_secs_f64() * 1e3),
            Self::Bytes(Some(bytes @ ..1_000_000)) => write!(f, "{bytes} bytes"),
            Self::Bytes(Some(bytes)) => write!(f, "{} MB", bytes / 1_000_000),
            Self::Bytes(None) => f.write_str("not known here"),
        }
    }
}

pub fn per_second(count: u64, time: Duration) -> f64 {
    count as f64 / time.as_secs_f64()
}

/// The least of the times that this many in a hundred do not exceed.
pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort_unstable();
    times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
}
