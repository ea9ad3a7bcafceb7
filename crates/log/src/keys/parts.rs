//! Encrypts a record's parts for its row, and reads them back.

use whosent_analysis::{Absence, Record};
use whosent_evidence::{Hash, Header, Part, PartName, bundle::RecordLine};
use whosent_store::records::{OPEN_PARTS, Signed, is_encrypted, split_part};

use super::Keys;
use crate::Error;

impl Keys {
    /// `plain` is the part's salt, followed by its text.
    pub(crate) fn store_part(&self, name: PartName, plain: Vec<u8>, commitment: Hash) -> Result<Vec<u8>, Error> {
        if is_encrypted(name) { self.encrypt(&plain, place_of(name, commitment)) } else { Ok(plain) }
    }

    /// `None` if the record lacks that part, or it does not decrypt.
    pub fn decrypt_part(&self, stored: &Signed, name: PartName, header: &Header) -> Option<Part> {
        let place = place_of(name, *header.parts.get(name.as_str())?);
        Some(split_part(&self.decrypt(stored.parts.get(&name)?, place)?))
    }

    /// As [`Signed::line`], with the summary too if it is among `disclosed`.
    pub fn line(&self, stored: &Signed, header: &Header, disclosed: &[PartName]) -> RecordLine {
        let mut line = stored.line(disclosed);
        if let Some(bytes) = stored.parts.get(&PartName::Summary).filter(|_| disclosed.contains(&PartName::Summary)) {
            // Bytes that do not decrypt are from the first release, or were altered. The commitment tells which.
            let summary = self.decrypt_part(stored, PartName::Summary, header).unwrap_or_else(|| split_part(bytes));
            line.parts.insert(PartName::Summary.to_string(), summary);
        }
        line
    }

    /// The record as it was signed, with its open parts. `None` if its header cannot be read.
    pub fn record(&self, stored: &Signed) -> Option<Record> {
        let header = Header::parse(&stored.header).ok()?;
        let line = self.line(stored, &header, &OPEN_PARTS);
        Some(Record::with_header(header, &line, |_| Absence::Unexplained))
    }
}

/// Every reader is shown summaries. So no guarded part may decrypt as one, whatever an altered header calls it.
fn place_of(name: PartName, commitment: Hash) -> Hash {
    if name == PartName::Summary { Hash::of(&[b"summary/", &commitment.0]) } else { commitment }
}
