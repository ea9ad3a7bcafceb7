//! Encrypts a record's parts for its row, and reads them back.

use whosent_analysis::{Absence, Record};
use whosent_evidence::{Hash, Header, Part, PartName};
use whosent_store::records::{OPEN_PARTS, PlainPart, Signed, is_encrypted, split_part};

use super::Keys;
use crate::Error;

impl Keys {
    /// `plain` is the part's salt, followed by its text.
    pub(crate) fn store_part(&self, name: PartName, plain: Vec<u8>, commitment: Hash) -> Result<Vec<u8>, Error> {
        if is_encrypted(name) { self.encrypt(&plain, place_of(name, commitment)) } else { Ok(plain) }
    }

    /// `None` if the record lacks that part, or it does not decrypt.
    pub fn decrypt_part(&self, stored: &Signed, name: PartName, header: &Header) -> Option<Part> {
        Some(split_part(&self.decrypted(stored, name, header)?))
    }

    /// As [`Self::decrypt_part`]: the salt, followed by the text.
    pub fn decrypted(&self, stored: &Signed, name: PartName, header: &Header) -> Option<Vec<u8>> {
        self.decrypt(stored.parts.get(&name)?, place_of(name, *header.parts.get(name.as_str())?))
    }

    /// As [`Signed::unencrypted`], with the summary too if it is among `names`.
    pub fn open_parts<'a>(&self, stored: &'a Signed, header: &Header, names: &[PartName]) -> Vec<PlainPart<'a>> {
        let mut parts = stored.unencrypted(names);
        if let Some(bytes) = stored.parts.get(&PartName::Summary).filter(|_| names.contains(&PartName::Summary)) {
            // Bytes that do not decrypt are from the first release, or were altered. The commitment tells which.
            let summary = self.decrypted(stored, PartName::Summary, header).map_or(bytes.into(), Into::into);
            parts.push((PartName::Summary, summary));
        }
        parts
    }

    /// The record as it was signed, with its open parts. `None` if its header cannot be read.
    pub fn record(&self, stored: &Signed) -> Option<Record> {
        let header = stored.header.parse().ok()?;
        let parts = self.open_parts(stored, &header, &OPEN_PARTS);
        Some(stored.record(header, &parts, |_, _| Absence::Unexplained))
    }
}

/// Every reader is shown summaries. So no guarded part may decrypt as one, whatever an altered header calls it.
fn place_of(name: PartName, commitment: Hash) -> Hash {
    if name == PartName::Summary { Hash::of(&[b"summary/", &commitment.0]) } else { commitment }
}
