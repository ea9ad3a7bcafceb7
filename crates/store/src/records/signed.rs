//! The columns of a record's row that hold its signed bytes.

use std::{borrow::Cow, collections::BTreeMap};

use base64::{Engine, prelude::BASE64_STANDARD};
use whosent_analysis::{Absence, GivenPart, Record};
use whosent_evidence::{Hash, Header, Part, PartName, RemovalReason, SALT_BYTES, Timestamp, bundle::RecordLine};

use super::{StoredHeader, facts};
use crate::{
    Connection, Error,
    row::Row,
    statement::{Sql, sql},
};

/// What a role may read at once. The proof follows when its tokens have expired.
pub const OPEN_PARTS: [PartName; 4] = [PartName::Facts, PartName::Person, PartName::About, PartName::Summary];
/// In the `removed` column, this stands for the index of a removal that is on record in a later log.
pub(super) const IN_SUCCESSOR: &str = "-";
/// The others need a grant or go to a recipient alone, and can be large.
const SHOWN_PARTS: [PartName; 5] =
    [PartName::Facts, PartName::Person, PartName::About, PartName::Summary, PartName::Proof];

/// What a record is shown from. Nothing here has been verified.
#[derive(Clone)]
pub struct Signed {
    pub index: u64,
    /// Lists go by these three, and they stand in for a header that cannot be read.
    pub kind: String,
    pub recorded: Timestamp,
    pub occurred: Timestamp,
    pub header: StoredHeader,
    pub signature: Vec<u8>,
    pub parts: BTreeMap<PartName, Vec<u8>>,
    /// The parts that are gone, by the row's own account.
    pub removed: Vec<RemovedPart>,
    /// Free text is opened by the session, or else by the group.
    pub session: Option<String>,
    pub group: u64,
}

/// A part that is not encrypted, or no longer: its salt, followed by its text.
pub type PlainPart<'a> = (PartName, Cow<'a, [u8]>);

/// One entry of a row's `removed` column.
#[derive(Clone, Copy)]
pub struct RemovedPart {
    pub part: PartName,
    pub reason: RemovalReason,
    /// The record that accounts for it. `None` if the part went after the log was closed.
    pub removal: Option<u64>,
}

impl Signed {
    /// As it was signed, with the parts that need no key. `None` if its header cannot be read.
    pub fn record_without_summary(&self) -> Option<Record> {
        Some(self.record(self.header.parse().ok()?, &self.unencrypted(&OPEN_PARTS), |_, _| Absence::Unexplained))
    }

    /// Those of these parts that need no key.
    pub fn unencrypted(&self, names: &[PartName]) -> Vec<PlainPart<'_>> {
        let parts = self.parts.iter().filter(|(name, _)| names.contains(name) && !is_encrypted(**name));
        parts.map(|(&name, bytes)| (name, bytes.into())).collect()
    }

    /// `header` is this row's.
    pub fn record(&self, header: Header, parts: &[PlainPart], absence: impl Fn(&Header, &str) -> Absence) -> Record {
        let given = parts.iter().map(|(name, bytes)| GivenPart {
            name: name.as_str(),
            commitment: (bytes.len() >= SALT_BYTES).then(|| Hash::of(&[bytes])),
            data: bytes.get(SALT_BYTES..).unwrap_or_default(),
        });
        Record::of_parts(header, self.header.leaf_hash(), &Vec::from_iter(given), absence)
    }

    /// Altered bytes go out as they are, for any verifier to find.
    pub fn line(&self, parts: &[PlainPart]) -> RecordLine {
        RecordLine {
            header: self.header.text(),
            signature: BASE64_STANDARD.encode(&self.signature),
            parts: parts.iter().map(|(name, bytes)| (name.to_string(), split_part(bytes))).collect(),
        }
    }

    pub(super) async fn select(connection: &mut Connection, clause: Sql) -> Result<Vec<Self>, Error> {
        let select = sql!(
            "SELECT idx, kind, recorded, occurred, header, signature, facts, person, about, summary, proof, removed,
             session, joins FROM records"
        );
        select.then(clause).all(connection, |row| Self::from_row(row, &SHOWN_PARTS)).await
    }

    pub(super) fn from_row(row: &Row, names: &[PartName]) -> Result<Self, Error> {
        let mut parts = BTreeMap::new();
        for &name in names {
            if let Some(bytes) = row.get::<Option<Vec<u8>>>(name.as_str())? {
                parts.insert(name, if name == PartName::Facts { facts::in_full(bytes) } else { bytes });
            }
        }
        let index = row.get("idx")?;
        Ok(Self {
            index,
            session: row.get("session")?,
            group: row.get::<Option<u64>>("joins")?.unwrap_or(index),
            kind: row.get("kind")?,
            recorded: row.get("recorded")?,
            occurred: row.get("occurred")?,
            header: StoredHeader(row.get("header")?),
            signature: row.get("signature")?,
            removed: RemovedPart::all_in(row)?,
            parts,
        })
    }
}

impl RemovedPart {
    /// As the column holds it: `PART:REASON:INDEX` and a space.
    pub(super) fn entry(self) -> String {
        let removal = self.removal.map_or(IN_SUCCESSOR.into(), |index| index.to_string());
        format!("{}:{}:{removal} ", self.part, self.reason)
    }

    pub(super) fn all_in(row: &Row) -> Result<Vec<Self>, Error> {
        let column: Option<String> = row.get("removed")?;
        Ok(column.unwrap_or_default().split(' ').filter_map(Self::parse).collect())
    }

    fn parse(entry: &str) -> Option<Self> {
        let mut pieces = entry.split(':');
        Some(Self {
            part: pieces.next()?.parse().ok()?,
            reason: pieces.next()?.parse().ok()?,
            removal: match pieces.next()? {
                IN_SUCCESSOR => None,
                index => Some(index.parse().ok()?),
            },
        })
    }
}

/// Whether that part is stored encrypted. The others say no more than the columns that lists are filtered by.
pub fn is_encrypted(name: PartName) -> bool {
    !matches!(name, PartName::Facts | PartName::Person | PartName::About)
}

/// A part is stored as its salt, followed by its text.
pub fn split_part(bytes: &[u8]) -> Part {
    let (salt, data) = bytes.split_at(SALT_BYTES.min(bytes.len()));
    Part::new(salt, text_of(data.into()))
}

/// Checking sound text is several times quicker than looking for what to replace.
pub(super) fn text_of(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|altered| String::from_utf8_lossy(altered.as_bytes()).into_owned())
}
