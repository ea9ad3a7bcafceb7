//! Compares a pack's CSV with its bundle, cell by cell.

use std::{collections::BTreeMap, io::Read};

use csv::{ReaderBuilder, StringRecord};
use whosent_evidence::{Hash, PartName, Period, Timestamp};

use super::CSV;
use crate::{
    Record,
    fold::StreamingFold,
    spreadsheet::{COLUMNS, FIRST_COLUMNS, cells},
};

/// Quoting and apostrophes make a cell at most three times as long. This much is added for separators and times.
const SPARE_BYTES_PER_ROW: u64 = 256;

/// The rows that the bundle's records call for.
pub(super) struct ExpectedRows {
    period: Period,
    /// `None` for version 1 of the figures, which showed each record as it was signed.
    folder: Option<StreamingFold>,
    by_index: BTreeMap<u64, Row>,
    /// No honest CSV is longer, so a ZIP that unpacks without end cannot fill the memory.
    most_bytes: u64,
}

struct Row {
    digest: Hash,
    /// Version 1 took such an outcome from another record, by a rule that no bundle states.
    has_open_outcome: bool,
}

impl ExpectedRows {
    pub fn new(period: Period, folder: Option<StreamingFold>) -> Self {
        Self { period, folder, by_index: BTreeMap::new(), most_bytes: SPARE_BYTES_PER_ROW }
    }

    /// Takes the records in the log's order.
    pub fn add(&mut self, record: Record) {
        match &mut self.folder {
            Some(folder) => folder.add(record).iter().for_each(|folded| self.expect(folded)),
            None => self.expect(&record),
        }
    }

    pub fn compare(mut self, csv: &mut dyn Read) -> Result<(), String> {
        for record in self.folder.as_mut().map(StreamingFold::finish).unwrap_or_default() {
            self.expect(&record);
        }
        let malformed = |error: csv::Error| format!("{CSV} is malformed: {error}");
        let mut reader = ReaderBuilder::new().from_reader(csv.take(self.most_bytes));
        if reader.headers().map_err(malformed)? != self.columns() {
            return Err(format!("the columns of {CSV} are not {}", self.columns().join(", ")));
        }
        for row in reader.records() {
            self.tick_off(&row.map_err(malformed)?)?;
        }
        if reader.get_ref().limit() == 0 {
            return Err(format!("{CSV} is longer than the bundle's records can make it"));
        }
        self.by_index.first_key_value().map_or(Ok(()), |(index, _)| Err(format!("{CSV} has no row for record {index}")))
    }

    fn columns(&self) -> &'static [&'static str] {
        if self.folder.is_some() { &COLUMNS } else { &COLUMNS[..FIRST_COLUMNS] }
    }

    fn expect(&mut self, record: &Record) {
        if !self.period.contains(record.header.occurred) {
            return;
        }
        let cells = cells(record, |time| time.to_string());
        self.most_bytes += SPARE_BYTES_PER_ROW + cells.iter().map(|cell| 3 * cell.len() as u64).sum::<u64>();
        let has_open_outcome = self.folder.is_none() && record.header.is_action() && record.outcome().is_none();
        let digest = digest(cells.iter().take(self.columns().len()).map(String::as_str), has_open_outcome);
        self.by_index.insert(record.header.index, Row { digest, has_open_outcome });
    }

    fn tick_off(&mut self, row: &StringRecord) -> Result<(), String> {
        let index = row.get(0).unwrap_or_default();
        match index.parse().ok().and_then(|index| self.by_index.remove(&index)) {
            Some(expected) if digest(row.iter(), expected.has_open_outcome) == expected.digest => Ok(()),
            Some(_) => Err(format!("the row for record {index:.20} in {CSV} differs from the bundle")),
            None => Err(format!("{CSV} has a row for {index:.20}, which is repeated or is no record of the period")),
        }
    }
}

/// The same for a row in any time zone, and with or without its guards against formulas.
fn digest<'a>(cells: impl Iterator<Item = &'a str>, skips_outcome: bool) -> Hash {
    let mut bytes = Vec::new();
    for (column, cell) in COLUMNS.into_iter().zip(cells) {
        let cell = match column {
            "occurred" | "recorded" => Timestamp::from_rfc3339(cell).map(|time| time.to_string()).unwrap_or_default(),
            "outcome" if skips_outcome => String::new(),
            "note" => without_reasons(&without_guards(cell)),
            _ => without_guards(cell),
        };
        bytes.extend((cell.len() as u64).to_be_bytes());
        bytes.extend(cell.into_bytes());
    }
    Hash::of(&[&bytes])
}

/// The export puts an apostrophe wherever a spreadsheet could start a formula.
fn without_guards(cell: &str) -> String {
    cell.split_inclusive([';', '\n', '\r']).map(|piece| piece.trim_start_matches('\'')).collect()
}

/// A bundle shows that a part is absent, and the note's reason for that is the server's word.
fn without_reasons(note: &str) -> String {
    let plain = |remark: &str| {
        let absent =
            remark.split_once(' ').filter(|(_, why)| ["expired", "erased", "missing", "withheld"].contains(why));
        match absent.map(|(part, _)| part.parse()) {
            Some(Ok(part @ (PartName::Facts | PartName::Person | PartName::About | PartName::Summary))) => {
                Some(format!("{part} absent"))
            }
            // The part has no column.
            Some(Ok(_)) => None,
            _ => Some(remark.to_owned()),
        }
    };
    note.split(", ").filter_map(plain).collect::<Vec<_>>().join(", ")
}
