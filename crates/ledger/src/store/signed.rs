//! The columns of a record's row that hold its signed bytes.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Header, Part, PartName, SALT_BYTES, Timestamp, bundle::RecordLine, signing_message};

use super::{
    Sql,
    records::{index_of, is_encrypted},
    sql,
};
use crate::{
    Error,
    keys::Keys,
    privacy::{RemovedPart, removed_parts},
};

/// The others need a grant or go to a recipient alone, and can be large.
const SHOWN_PARTS: [PartName; 5] =
    [PartName::Facts, PartName::Person, PartName::About, PartName::Summary, PartName::Proof];

/// What a record is shown from. Nothing here has been verified.
#[derive(Clone)]
pub(crate) struct Signed {
    pub index: u64,
    /// Lists go by these three, and they stand in for a header that cannot be read.
    pub kind: String,
    pub recorded: Timestamp,
    pub occurred: Timestamp,
    pub header: String,
    pub signature: Vec<u8>,
    pub parts: BTreeMap<PartName, Vec<u8>>,
    pub removed: Option<String>,
    /// Free text is opened by the session, or else by the group.
    pub session: Option<String>,
    pub group: u64,
}

impl Signed {
    /// `rest` continues a `WHERE` clause that has chosen the log.
    pub async fn select(connection: &mut AnyConnection, log: i64, rest: Sql) -> Result<Vec<Self>, Error> {
        let select = sql!(
            "SELECT idx, kind, recorded, occurred, header, signature, facts, person, about, summary, proof, removed,
             session, joins FROM records WHERE log = ? ",
            log
        );
        select.then(rest).rows(connection).await?.into_iter().map(|row| Self::from_row(&row, &SHOWN_PARTS)).collect()
    }

    /// The record with those open parts. Altered bytes go out as they are, for any verifier to find.
    pub fn line(&self, disclosed: &[PartName]) -> RecordLine {
        let parts = self.parts.iter().filter(|(name, _)| disclosed.contains(name) && !is_encrypted(**name));
        RecordLine {
            header: self.header.clone(),
            signature: BASE64_STANDARD.encode(&self.signature),
            parts: parts.map(|(name, bytes)| (name.to_string(), split_part(bytes))).collect(),
        }
    }

    /// The parts that are gone, by the row's own account.
    pub fn removed_parts(&self) -> impl Iterator<Item = RemovedPart> {
        removed_parts(self.removed.as_deref())
    }

    pub fn is_signed_with(&self, keys: &Keys) -> bool {
        let signature = ed25519_dalek::Signature::from_slice(&self.signature);
        let message = signing_message(&self.header);
        signature.is_ok_and(|signature| {
            matches!(keys.public_key(|key| key.verify_strict(&message, &signature).is_ok()), Ok(Some(_)))
        })
    }

    /// `None` if the part is absent, or does not decrypt.
    pub fn decrypt(&self, name: PartName, header: &Header, keys: &Keys) -> Option<Part> {
        Some(split_part(&keys.decrypt(self.parts.get(&name)?, *header.parts.get(name.as_str())?)?))
    }

    pub(super) fn from_row(row: &AnyRow, names: &[PartName]) -> Result<Self, Error> {
        let mut parts = BTreeMap::new();
        for &name in names {
            parts.extend(row.try_get::<Option<Vec<u8>>, _>(name.as_str())?.map(|bytes| (name, bytes)));
        }
        let index = index_of(row, "idx")?;
        Ok(Self {
            index,
            session: row.try_get("session")?,
            group: row.try_get::<Option<i64>, _>("joins")?.map_or(index, i64::cast_unsigned),
            kind: row.try_get("kind")?,
            recorded: Timestamp::from_micros(row.try_get("recorded")?),
            occurred: Timestamp::from_micros(row.try_get("occurred")?),
            header: String::from_utf8_lossy(row.try_get("header")?).into_owned(),
            signature: row.try_get("signature")?,
            removed: row.try_get("removed")?,
            parts,
        })
    }
}

fn split_part(bytes: &[u8]) -> Part {
    let (salt, data) = bytes.split_at(SALT_BYTES.min(bytes.len()));
    Part::new(salt, String::from_utf8_lossy(data).into_owned())
}
