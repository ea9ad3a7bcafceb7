//! The `records` table.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
};

use sqlx::{AnyConnection, Row, any::AnyRow};
use strum::VariantArray;
use whosent_analysis::{Absence, Record};
use whosent_evidence::{Hash, PartName, merkle::Subtree};

use super::{
    Engine, Sql,
    columns::{self, Columns},
    signed::Signed,
    sql,
    statement::Value,
};
use crate::{Error, Head, Readable, keys::Keys};

/// What a role may read at once. The proof follows when its tokens have expired.
pub(crate) const OPEN_PARTS: [PartName; 4] = [PartName::Facts, PartName::Person, PartName::About, PartName::Summary];
const SMALL_PARTS: [PartName; 6] =
    [PartName::Facts, PartName::Person, PartName::About, PartName::Summary, PartName::Proof, PartName::Digest];
const ROWS_PER_QUERY: usize = 1000;
/// Well below the number of values that either engine takes in one statement.
const ROWS_PER_INSERT: usize = 100;

/// A row, as it is stored. Nothing here has been verified.
#[derive(Clone)]
pub(crate) struct Stored {
    pub signed: Signed,
    pub columns: Columns,
    pub identity: Identity,
    pub hashes: Vec<u8>,
}

/// Keyed hashes by which an event is recognised again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity {
    /// Of the source and its id for the event.
    pub event: Option<Hash>,
    /// Of the call id, or of where a message stands and how long it is.
    pub call: Option<Hash>,
    /// Of a plain event, the whole. Of a message that a reader found, its text.
    pub fingerprint: Option<Hash>,
}

/// Which parts a query fetches. The encrypted ones can be large.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetch {
    /// With the proof and the digest.
    OpenParts,
    AllParts,
}

pub(crate) fn is_encrypted(name: PartName) -> bool {
    !OPEN_PARTS.contains(&name)
}

pub(crate) fn index_of(row: &AnyRow, column: &str) -> Result<u64, Error> {
    Ok(row.try_get::<i64, _>(column)?.cast_unsigned())
}

/// All that a row refers to, from its `cause` and `further_refs`.
pub(crate) fn refs_of(row: &AnyRow) -> Result<Vec<u64>, Error> {
    let further = row.try_get::<Option<&str>, _>("further_refs")?.unwrap_or_default();
    let cause = row.try_get::<Option<i64>, _>("cause")?.map(i64::cast_unsigned);
    Ok(cause.into_iter().chain(further.split(' ').filter_map(|index| index.parse().ok())).collect())
}

impl Stored {
    /// `rest` continues a `WHERE` clause that has chosen the log.
    pub async fn select(connection: &mut AnyConnection, log: i64, fetch: Fetch, rest: Sql) -> Result<Vec<Self>, Error> {
        let columns = match fetch {
            Fetch::AllParts => sql!("SELECT *"),
            Fetch::OpenParts => sql!(
                "SELECT idx, recorded, occurred, event_key, call_key, fingerprint, header, signature, hashes, facts, person,
                 about, summary, proof, digest, removed, "
            )
            .then(sql!(columns::NAMES)),
        };
        let rows = columns.then(sql!(" FROM records WHERE log = ? ", log)).then(rest).rows(connection).await?;
        rows.into_iter().map(|row| Self::from_row(&row, fetch)).collect()
    }

    /// In order, without their large parts.
    pub async fn at(connection: &mut AnyConnection, log: i64, indexes: &BTreeSet<u64>) -> Result<Vec<Self>, Error> {
        let mut rows = Vec::new();
        for chunk in Vec::from_iter(indexes.iter().copied()).chunks(ROWS_PER_QUERY) {
            let these = sql!("AND idx IN ").then(Sql::list(chunk.iter().copied())).then(sql!(" ORDER BY idx"));
            rows.extend(Self::select(connection, log, Fetch::OpenParts, these).await?);
        }
        Ok(rows)
    }

    /// As it was signed, with its open parts. `None` if its header cannot be read.
    pub fn record(&self) -> Option<Record> {
        Record::read(&self.line(&OPEN_PARTS), |_| Absence::Unexplained).ok()
    }

    /// Whoever can write to the database could otherwise put a guarded part under a header that the reader may open.
    pub fn is_row_of(&self, record: &Readable, log: &Head, keys: &Keys) -> bool {
        record.header.log == log.checkpoint.origin && self.header == record.line().header && self.is_signed_with(keys)
    }

    pub fn group(&self) -> u64 {
        self.group
    }

    pub async fn insert(transaction: &mut AnyConnection, log: i64, records: &mut [Self]) -> Result<(), Error> {
        for chunk in records.chunks_mut(ROWS_PER_INSERT) {
            let Some(rows) = Sql::join(chunk.iter_mut().map(|record| record.take_values(log)), ", ") else { continue };
            let insert = sql!(Engine::of(transaction).bulk_insert()).then(sql!(
                " INTO records (log, idx, recorded, occurred, event_key, call_key, fingerprint, header, signature, hashes,
                 facts, person, about, summary, proof, digest, detail, transport, "
            ));
            let insert = insert.then(sql!(columns::NAMES)).then(sql!(") VALUES "));
            insert.then(rows).run(transaction).await?;
        }
        Ok(())
    }

    /// One row is read for each subtree.
    pub async fn subtree_hashes(
        connection: &mut AnyConnection,
        log: i64,
        subtrees: &[Subtree],
    ) -> Result<Vec<Hash>, Error> {
        let select = sql!("SELECT idx, hashes FROM records WHERE log = ? AND idx IN ", log)
            .then(Sql::list(subtrees.iter().map(|subtree| subtree.last_leaf())));
        let mut stored: BTreeMap<u64, Vec<u8>> = BTreeMap::new();
        for row in select.rows(connection).await? {
            stored.insert(index_of(&row, "idx")?, row.try_get("hashes")?);
        }
        let hash = |subtree: &Subtree| {
            let bytes = stored.get(&subtree.last_leaf()).and_then(|all| all.chunks(32).nth(subtree.level as usize));
            bytes.and_then(Hash::from_slice).ok_or_else(|| Self::missing(subtree.last_leaf()))
        };
        subtrees.iter().map(hash).collect()
    }

    /// The records after which another key is in force, among the first `size`.
    pub async fn rotations(connection: &mut AnyConnection, log: i64, size: u64) -> Result<Vec<Self>, Error> {
        let mut rotations =
            Self::select(connection, log, Fetch::OpenParts, sql!("AND kind = 'key_rotation' ORDER BY idx")).await?;
        rotations.retain(|rotation| rotation.index < size);
        Ok(rotations)
    }

    pub fn missing(index: u64) -> Error {
        Error::Damaged(format!("record {index} is missing"))
    }

    /// The parts move into the statement, since a batch of them can be large.
    fn take_values(&mut self, log: i64) -> Sql {
        let Self { signed, columns, identity, hashes } = self;
        let own: [Value; 10] = [
            log.into(),
            signed.index.into(),
            signed.recorded.into(),
            signed.occurred.into(),
            identity.event.into(),
            identity.call.into(),
            identity.fingerprint.into(),
            signed.header.clone().into_bytes().into(),
            signed.signature.clone().into(),
            hashes.clone().into(),
        ];
        let parts = PartName::VARIANTS.iter().map(|name| signed.parts.remove(name).into());
        Sql::list(own.into_iter().chain(parts).chain(columns.values()))
    }

    fn from_row(row: &AnyRow, fetch: Fetch) -> Result<Self, Error> {
        let hash = |column: &str| row.try_get::<Option<&[u8]>, _>(column).map(|bytes| bytes.and_then(Hash::from_slice));
        let names = if fetch == Fetch::AllParts { PartName::VARIANTS } else { &SMALL_PARTS };
        Ok(Self {
            signed: Signed::from_row(row, names)?,
            columns: Columns::from_row(row)?,
            identity: Identity {
                event: hash("event_key")?,
                call: hash("call_key")?,
                fingerprint: hash("fingerprint")?,
            },
            hashes: row.try_get("hashes")?,
        })
    }
}

impl Deref for Stored {
    type Target = Signed;

    fn deref(&self) -> &Signed {
        &self.signed
    }
}
