//! A record's whole row: its signed bytes, and what is derived from them.

use std::ops::Deref;

use strum::VariantArray;
use whosent_evidence::{Hash, PartName};

use super::{Columns, Signed, columns, facts};
use crate::{
    Connection, Error, LogId,
    row::Row,
    statement::{Sql, Value, sql},
};

const SMALL_PARTS: [PartName; 6] =
    [PartName::Facts, PartName::Person, PartName::About, PartName::Summary, PartName::Proof, PartName::Digest];

/// A row, as it is stored. Nothing here has been verified.
#[derive(Clone)]
pub struct Stored {
    pub signed: Signed,
    pub columns: Columns,
    pub keys: EventKeys,
    /// The hashes of the subtrees that end with this record, the smallest first.
    pub hashes: Vec<u8>,
}

/// Keyed hashes by which an event is recognised again.
#[derive(Clone, Copy, Default)]
pub struct EventKeys {
    /// Of the source and its id for the event.
    pub event: Option<Hash>,
    /// Of the call id, or of where a message stands and how long it is.
    pub call: Option<Hash>,
    /// Of a plain event, the whole. Of a message that a reader found, its text.
    pub fingerprint: Option<Hash>,
}

/// Which parts a query fetches. The encrypted ones can be large.
#[derive(Clone, Copy, PartialEq)]
pub enum Fetch {
    /// With the proof and the digest.
    OpenParts,
    AllParts,
}

impl Stored {
    /// In the order of [`Self::take_values`], up to the search columns.
    pub(super) const COLUMNS: &str = "idx, recorded, occurred, event_key, call_key, fingerprint, header, signature, hashes, \
        facts, person, about, summary, proof, digest, detail, transport, ";

    pub(super) async fn select(
        connection: &mut Connection,
        log: LogId,
        fetch: Fetch,
        and: Sql,
    ) -> Result<Vec<Self>, Error> {
        let columns = match fetch {
            Fetch::AllParts => sql!("SELECT *"),
            Fetch::OpenParts => sql!(
                "SELECT idx, recorded, occurred, event_key, call_key, fingerprint, header, signature, hashes,
                 facts, person, about, summary, proof, digest, removed, "
            )
            .then(sql!(columns::NAMES)),
        };
        let rows = columns.then(sql!(" FROM records WHERE log = ?", log)).then(and).rows(connection).await?;
        rows.into_iter().map(|row| Self::from_row(&row, fetch)).collect()
    }

    pub(super) fn take_values(&mut self, log: LogId) -> Vec<Value> {
        let Self { signed, columns, keys, hashes } = self;
        let own: [Value; 10] = [
            log.into(),
            signed.index.into(),
            signed.recorded.into(),
            signed.occurred.into(),
            keys.event.into(),
            keys.call.into(),
            keys.fingerprint.into(),
            signed.header.0.clone().into(),
            signed.signature.clone().into(),
            hashes.clone().into(),
        ];
        let parts = PartName::VARIANTS.iter().map(|name| match name {
            PartName::Facts => signed.parts.remove(name).map(facts::abbreviated).into(),
            _ => signed.parts.remove(name).into(),
        });
        own.into_iter().chain(parts).chain(columns.values()).collect()
    }

    fn from_row(row: &Row, fetch: Fetch) -> Result<Self, Error> {
        let names = if fetch == Fetch::AllParts { PartName::VARIANTS } else { &SMALL_PARTS };
        Ok(Self {
            signed: Signed::from_row(row, names)?,
            columns: Columns::from_row(row)?,
            keys: EventKeys {
                event: row.hash("event_key")?,
                call: row.hash("call_key")?,
                fingerprint: row.hash("fingerprint")?,
            },
            hashes: row.get("hashes")?,
        })
    }
}

impl Deref for Stored {
    type Target = Signed;

    fn deref(&self) -> &Signed {
        &self.signed
    }
}
