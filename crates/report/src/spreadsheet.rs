//! Records as RFC 4180 CSV, in which logged text stays text when a spreadsheet opens it.

use chrono::{Offset, SecondsFormat};
use chrono_tz::Tz;
use csv::{Terminator, WriterBuilder};
use typst::text::is_default_ignorable;
use whosent_analysis::{
    Record,
    spreadsheet::{COLUMNS, cells},
};
use whosent_evidence::Timestamp;

use crate::Error;

/// With their full-width and small forms, which some spreadsheets fold to the plain ones.
const FORMULA_SIGNS: [char; 12] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '﹦', '﹢', '﹣', '﹫'];

/// The start of the file. Without the byte order mark, Excel would not read it as UTF-8.
pub fn csv_heading() -> Vec<u8> {
    format!("\u{feff}{}\r\n", COLUMNS.join(",")).into_bytes()
}

/// One row for each record. The batches of a stream can be joined end to end.
pub fn csv_rows<'a>(records: impl IntoIterator<Item = &'a Record>, zone: Tz) -> Result<Vec<u8>, Error> {
    plain_csv(records.into_iter().map(|record| cells(record, |moment| csv_time(moment, zone))))
}

/// Rows of any cells, each of which stays text.
pub fn plain_csv(rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> Result<Vec<u8>, Error> {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(inert))?;
    }
    writer.into_inner().map_err(|error| Error::Csv(error.into_error().into()))
}

pub fn csv_time(time: Timestamp, zone: Tz) -> String {
    let local = time.utc().with_timezone(&zone);
    // RFC 3339 cannot write the odd seconds of a zone's old local mean time, and rounding would move the instant.
    let zone = if local.offset().fix().local_minus_utc() % 60 == 0 { zone } else { Tz::UTC };
    local.with_timezone(&zone).to_rfc3339_opts(SecondsFormat::Micros, false)
}

/// Puts an apostrophe before whatever a spreadsheet could take for a formula.
fn inert(text: String) -> String {
    let is_one_piece = memchr::memchr3(b';', b'\n', b'\r', text.as_bytes()).is_none();
    if is_one_piece && text.bytes().next().is_none_or(|first| first.is_ascii_alphanumeric()) {
        return text;
    }
    let mut safe = String::with_capacity(text.len());
    if text.starts_with(['\t', '\r']) || starts_with_sign(&text) {
        safe.push('\'');
    }
    // Where lists are separated by semicolons, as in much of Europe, Excel starts a cell after each of these, quoted
    // or not. A piece that can call nothing, such as a plain bullet point, is left as it is.
    for (number, piece) in text.split_inclusive([';', '\n', '\r']).enumerate() {
        if number > 0 && starts_with_sign(piece.trim_start_matches('"')) && piece.contains(['=', '(', '|', '!']) {
            safe.push('\'');
        }
        safe.push_str(piece);
    }
    safe
}

fn starts_with_sign(text: &str) -> bool {
    let is_blank = |c: char| c.is_whitespace() || c.is_control() || is_default_ignorable(c);
    text.trim_start_matches(is_blank).starts_with(FORMULA_SIGNS)
}
