//! Checks what staff type into a record, and words a count.

use whosent_log::{Error, Redactor};
use whosent_redact::without_secrets;

const MAX_REASON_BYTES: usize = 1000;
const MAX_LINE_BYTES: usize = 900;

/// Auditors read it, so it is masked like any text.
pub(crate) fn stated(redactor: &Redactor, what: &str, typed: &str) -> Result<String, Error> {
    let text = typed.trim().trim_end_matches('.');
    let fits = (1..=MAX_REASON_BYTES).contains(&text.len());
    fits.then(|| redactor.readable(text))
        .ok_or_else(|| Error::Invalid(format!("give {what}, of up to {MAX_REASON_BYTES} bytes")))
}

/// Names stay in it, and secrets do not.
pub(crate) fn one_line(what: &str, typed: &str) -> Result<String, Error> {
    let line = without_secrets(&typed.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
    let fits = (1..=MAX_LINE_BYTES).contains(&line.len());
    fits.then_some(line).ok_or_else(|| Error::Invalid(format!("give {what}, in up to {MAX_LINE_BYTES} bytes")))
}

pub(crate) fn in_records(count: u64) -> String {
    if count == 1 { "1 record".into() } else { format!("{count} records") }
}
