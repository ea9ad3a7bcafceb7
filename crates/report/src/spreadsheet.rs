//! Records as RFC 4180 CSV, in which logged text stays text when a spreadsheet opens it.

use chrono::{Offset, SecondsFormat};
use chrono_tz::Tz;
use csv::{Terminator, WriterBuilder};
use typst::text::is_default_ignorable;
use whosent_evidence::{Absence, Facts, PartName, PartState, Record, Timestamp};

use crate::Error;

const COLUMNS: [&str; 16] = [
    "index",
    "occurred",
    "recorded",
    "kind",
    "session",
    "person",
    "person_name",
    "agent_chain",
    "tool",
    "resource",
    "outcome",
    "attribution",
    "authorisation",
    "summary",
    "leaf_hash",
    "note",
];

/// With their full-width and small forms, which some spreadsheets fold to the plain ones.
const FORMULA_SIGNS: [char; 12] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '﹦', '﹢', '﹣', '﹫'];

/// The start of the file. Without the byte order mark, Excel would not read it as UTF-8.
pub fn csv_heading() -> Vec<u8> {
    format!("\u{feff}{}\r\n", COLUMNS.join(",")).into_bytes()
}

/// One row for each record. The batches of a stream can be joined end to end.
pub fn csv_rows<'a>(records: impl IntoIterator<Item = &'a Record>, zone: Tz) -> Result<Vec<u8>, Error> {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::new());
    for record in records {
        writer.write_record(row(record, zone))?;
    }
    writer.into_inner().map_err(|error| Error::Csv(error.into_error().into()))
}

fn row(record: &Record, zone: Tz) -> [String; COLUMNS.len()] {
    let no_facts = Facts::default();
    let (facts, person) = (record.facts.as_ref().unwrap_or(&no_facts), record.person.as_ref());
    let text = |value: Option<&String>| value.map(|text| inert(text)).unwrap_or_default();
    [
        record.header.index.to_string(),
        time(record.header.occurred, zone),
        time(record.header.recorded, zone),
        inert(&record.header.kind),
        text(facts.session.as_ref()),
        text(person.map(|person| &person.subject)),
        text(person.and_then(|person| person.name.as_ref())),
        inert(&facts.agents.join(" > ")),
        text(facts.tool.as_ref()),
        text(facts.resource.as_ref()),
        record.outcome().map(inert).unwrap_or_default(),
        facts.attribution.map(|grade| grade.to_string()).unwrap_or_default(),
        facts.authorisation.map(|grade| grade.to_string()).unwrap_or_default(),
        text(record.summary.as_ref().map(|summary| &summary.text)),
        record.leaf_hash.to_string(),
        inert(&note(record)),
    ]
}

fn time(time: Timestamp, zone: Tz) -> String {
    let local = time.utc().with_timezone(&zone);
    // RFC 3339 cannot write the odd seconds of a zone's old local mean time, and rounding would move the instant.
    let zone = if local.offset().fix().local_minus_utc() % 60 == 0 { zone } else { Tz::UTC };
    local.with_timezone(&zone).to_rfc3339_opts(SecondsFormat::Micros, false)
}

/// Why a row shows less than its record was written with.
fn note(record: &Record) -> String {
    let mut notes = Vec::new();
    for (name, state) in &record.parts {
        // `None` for the parts that have no column: that those are withheld is no news.
        let shown = match name.parse() {
            Ok(PartName::Facts) => Some(record.facts.is_some()),
            Ok(PartName::Person) => Some(record.person.is_some()),
            Ok(PartName::Summary) => Some(record.summary.is_some()),
            _ => None,
        };
        let problem = match (state, shown) {
            (PartState::Altered, _) => "altered",
            (PartState::Absent(Absence::Lost), _) => "missing",
            (PartState::Absent(_), Some(_)) => state.removed().unwrap_or("withheld"),
            (PartState::Disclosed, Some(false)) => "unreadable",
            _ => continue,
        };
        notes.push(format!("{name} {problem}"));
    }
    notes.extend(record.facts.as_ref().and_then(|facts| facts.breach).map(|breach| breach.meaning().into()));
    if !record.token_agents.is_empty() {
        notes.push(format!("the token names only {}", record.token_agents.join(" > ")));
    }
    if record.is_sealed() {
        notes.push("only ciphertext was sent".into());
    }
    if record.summary.as_ref().is_some_and(|summary| summary.cut) {
        notes.push("summary cut".into());
    }
    notes.join(", ")
}

/// Puts an apostrophe before whatever a spreadsheet could take for a formula.
fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    if text.starts_with(['\t', '\r']) || starts_with_sign(text) {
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
