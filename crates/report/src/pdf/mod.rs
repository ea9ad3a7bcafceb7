//! The Article 12 record-keeping report.

mod data;
mod fonts;
mod legible;
mod typeset;

use chrono_tz::Tz;
use whosent_evidence::{Checkpoint, Period, Timestamp, figures::Figures};

use crate::Error;
use fonts::Fonts;

#[derive(Debug)]
pub struct Report {
    /// The system's name, as the command line takes it.
    pub system: String,
    /// The system's title.
    pub title: String,
    pub period: Period,
    /// Such as `tool = Bash`. Empty when the report covers the whole period.
    pub filters: Vec<String>,
    pub zone: Tz,
    pub issued: Timestamp,
    /// The account's name, or `None` for the operator's command line.
    pub issued_to: Option<String>,
    /// The log's verifier key.
    pub key: String,
    pub checkpoint: Checkpoint,
    /// The checkpoint as a signed note.
    pub note: String,
    pub figures: Figures,
}

/// Sets the report. This blocks, for seconds if there are thousands of persons.
pub fn pdf(report: &Report) -> Result<Vec<u8>, Error> {
    let mut fonts = Fonts::embedded();
    let mut data = data::of(report);
    legible::rewrite(&mut data, &mut fonts);
    typeset::typeset(report, data.to_string(), fonts.into_loaded())
}
