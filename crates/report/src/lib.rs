//! What leaves the building for people to read: records as CSV, and figures as a PDF report.
//!
//! Neither is evidence. Both are made from records that a bundle can prove.

mod pdf;
mod spreadsheet;

pub use pdf::{Report, pdf};
pub use spreadsheet::{csv_heading, csv_rows};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the CSV could not be written: {0}")]
    Csv(#[from] csv::Error),
    #[error("the PDF could not be set: {0}")]
    Pdf(String),
}
