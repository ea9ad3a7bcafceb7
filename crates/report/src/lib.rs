//! What leaves the building for people and other programs to read: reports, and records as CSV or OCSF.
//!
//! None of it is evidence. All of it is made from records that a bundle can prove.

mod compose;
mod language;
mod ocsf;
mod pdf;
mod spreadsheet;

pub use compose::{
    AnchorState, Form, HandIn, IncidentFile, IncidentState, Occasion, People, Recipient, Report, Statement,
    Surroundings, TrackedFinding, table,
};
pub use language::Language;
pub use ocsf::{ocsf_event, ocsf_lines};
pub use pdf::pdf;
pub use spreadsheet::{csv_heading, csv_rows, csv_time, plain_csv};
pub use whosent_document::Document;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the CSV could not be written: {0}")]
    Csv(#[from] csv::Error),
    #[error("the PDF could not be set: {0}")]
    Pdf(String),
}
