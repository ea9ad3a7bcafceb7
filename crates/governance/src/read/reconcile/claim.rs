//! A source's own account of what it sent, as a person pastes it or a spreadsheet saves it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use csv::{ReaderBuilder, StringRecord, Trim};
use whosent_log::Error;

const MAX_BYTES: usize = 128 << 20;
const ID_COLUMNS: [&str; 3] = ["event_id", "id", "call_id"];
const DATE_FORMATS: [&str; 2] = ["%Y-%m-%d", "%d.%m.%Y"];

pub enum Claim {
    /// Of events or of calls.
    Ids(BTreeSet<String>),
    DailyCounts(BTreeMap<NaiveDate, u64>),
}

impl Claim {
    /// One on each line, or a table whose heading names their column.
    pub fn ids(text: &str) -> Result<Self, Error> {
        let rows = rows(text)?;
        let heading =
            rows.first().map(|first| first.iter().map(|name| name.to_lowercase().replace(' ', "_")).collect());
        let heading: Vec<String> = heading.unwrap_or_default();
        let column = ID_COLUMNS.iter().find_map(|wanted| heading.iter().position(|name| name == wanted));
        let has_several = |row: &&StringRecord| row.iter().skip(1).any(|cell| !cell.is_empty());
        if let Some(row) = rows.iter().find(has_several).filter(|_| column.is_none()) {
            return Err(refusal(row, "it has several cells, and no heading names one event_id, id or call_id"));
        }
        let cells = rows.iter().skip(usize::from(column.is_some())).filter_map(|row| row.get(column.unwrap_or(0)));
        let ids: BTreeSet<String> = cells.filter(|id| !id.is_empty()).map(Into::into).collect();
        if ids.is_empty() { Err(Error::Invalid("the list has no ids".into())) } else { Ok(Self::Ids(ids)) }
    }

    /// A date and a count on each line, perhaps under a heading.
    pub fn daily_counts(text: &str) -> Result<Self, Error> {
        let mut counts = BTreeMap::new();
        for (number, row) in rows(text)?.iter().enumerate() {
            let cells: Vec<&str> = match row.len() {
                1 => row[0].split_whitespace().collect(),
                _ => row.iter().filter(|cell| !cell.is_empty()).collect(),
            };
            if number == 0 && !cells.concat().contains(|letter: char| letter.is_ascii_digit()) {
                continue;
            }
            let read = if let [day, count] = cells[..] { date(day).zip(whole_number(count)) } else { None };
            let (day, count) = read.ok_or_else(|| refusal(row, "give a date and a count, such as 2026-12-01,250"))?;
            if counts.insert(day, count).is_some() {
                return Err(refusal(row, "that day is given twice"));
            }
        }
        if counts.is_empty() {
            Err(Error::Invalid("the list has no counts".into()))
        } else {
            Ok(Self::DailyCounts(counts))
        }
    }
}

/// Spreadsheets separate cells by the custom of their country, which the first line shows.
fn rows(text: &str) -> Result<Vec<StringRecord>, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::Invalid(format!(
            "the list has more than {} MiB; compare a shorter period",
            MAX_BYTES >> 20
        )));
    }
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b'\t', b';'].into_iter().find(|sign| first.as_bytes().contains(sign)).unwrap_or(b',');
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    let rows: Result<Vec<StringRecord>, _> = reader.from_reader(text.as_bytes()).records().collect();
    let mut rows = rows.map_err(|error| Error::Invalid(format!("the list cannot be read: {error}")))?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    Ok(rows)
}

fn date(text: &str) -> Option<NaiveDate> {
    DATE_FORMATS.iter().find_map(|format| NaiveDate::parse_from_str(text, format).ok())
}

/// The number's thousands may be set apart.
fn whole_number(text: &str) -> Option<u64> {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    groups.iter().skip(1).all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
}

fn refusal(row: &StringRecord, problem: &str) -> Error {
    Error::Invalid(format!("line {}: {problem}", row.position().map_or(0, csv::Position::line)))
}
