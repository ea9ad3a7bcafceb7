//! The `records` table.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use sqlx::{AnyConnection, Row, any::AnyRow};
use strum::VariantArray;
use whosent_evidence::{
    Facts, Hash, Header, Part, PartName, Person, SALT_BYTES, Timestamp, bundle::RecordLine, merkle::Subtree,
    signing_message,
};

use super::{Engine as StoreEngine, Sql, sql};
use crate::{
    Error,
    keys::Keys,
    privacy::{RemovedPart, removed_parts},
};

/// What a role may read at once. The proof follows when its tokens have expired.
pub(crate) const OPEN_PARTS: [PartName; 3] = [PartName::Facts, PartName::Person, PartName::Summary];
/// Stands around each name in the `agents` column.
const AGENT_SEPARATOR: char = '\u{1f}';
/// Well below the number of values that either engine takes in one statement.
const ROWS_PER_INSERT: usize = 100;

/// A row, as it is stored. Nothing here has been verified.
#[derive(Clone)]
pub(crate) struct Stored {
    pub index: u64,
    pub columns: Columns,
    pub identity: Identity,
    pub header: String,
    pub signature: Vec<u8>,
    pub hashes: Vec<u8>,
    pub parts: BTreeMap<PartName, Vec<u8>>,
    pub removed: Option<String>,
}

/// What searches go by.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Columns {
    pub kind: String,
    pub recorded: Timestamp,
    pub occurred: Timestamp,
    pub subject: Option<String>,
    pub issuer: Option<String>,
    pub source: Option<String>,
    pub session: Option<String>,
    pub agents: Option<String>,
    pub recipient: Option<String>,
    pub tool: Option<String>,
    pub gap: Option<String>,
    pub outcome: Option<String>,
    pub attribution: Option<String>,
    pub authorisation: Option<String>,
    pub cause: Option<u64>,
    pub further_refs: Option<String>,
}

/// Keyed hashes by which an event is recognised again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity {
    /// Of the source and its id for the event.
    pub event: Option<Hash>,
    /// Of the session and the call id.
    pub call: Option<Hash>,
    /// Of the whole event.
    pub fingerprint: Option<Hash>,
}

/// Which parts a query fetches. The encrypted ones can be large.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetch {
    /// As `OpenParts`, for bulk reads: no hashes, no identity, and of the search columns only the kind and the times.
    Shown,
    /// With the proof.
    OpenParts,
    AllParts,
}

/// A row's outcome in a log of `size` records. An action that has none takes that of its first result with one, from
/// its own source alone.
pub(crate) fn outcome(size: u64) -> Sql {
    sql!(
        "CASE WHEN outcome IS NULL AND kind = 'tool_call' THEN (SELECT result.outcome FROM records AS result
         WHERE result.log = records.log AND result.cause = records.idx AND result.idx + 0 < ? AND result.kind = 'tool_result'
         AND result.source = records.source AND result.outcome IS NOT NULL ORDER BY result.idx + 0 LIMIT 1) ELSE outcome END",
        size
    )
}

/// What a row lacks in a log of `size` records.
pub(crate) fn gap(size: u64) -> Sql {
    sql!(
        "COALESCE(gap, CASE WHEN kind = 'tool_call' AND source IS NOT NULL AND COALESCE(outcome, '') <> 'denied'
         AND NOT EXISTS (SELECT 1 FROM records AS result WHERE result.log = records.log AND result.cause = records.idx
         AND result.idx + 0 < ? AND result.kind = 'tool_result') THEN 'result_not_recorded' END)",
        size
    )
}

pub(crate) fn is_encrypted(name: PartName) -> bool {
    !OPEN_PARTS.contains(&name)
}

/// The `agents` column for a chain. One name in this form is found in every chain that has it.
pub(crate) fn agents_column(agents: &[String]) -> Option<String> {
    let names = agents.iter().map(|name| format!("{}{AGENT_SEPARATOR}", searchable(name)));
    (!agents.is_empty()).then(|| format!("{AGENT_SEPARATOR}{}", names.collect::<String>()))
}

pub(crate) fn agents_of(column: &str) -> impl Iterator<Item = &str> {
    column.split(AGENT_SEPARATOR).filter(|name| !name.is_empty())
}

pub(crate) fn searchable(text: &str) -> String {
    text.replace(['\0', AGENT_SEPARATOR], "\u{fffd}")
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

impl Columns {
    pub fn derive(header: &Header, facts: &Facts, person: Option<&Person>) -> Self {
        Self {
            kind: header.kind.clone(),
            recorded: header.recorded,
            occurred: header.occurred,
            subject: person.map(|person| searchable(&person.subject)),
            issuer: person.and_then(|person| person.issuer.as_deref()).map(searchable),
            source: facts.source.as_deref().map(searchable),
            session: facts.session.as_deref().map(searchable),
            agents: agents_column(&facts.agents),
            recipient: facts.recipient.as_deref().map(searchable),
            tool: facts.tool.as_deref().map(searchable),
            gap: facts.hole.map(|hole| hole.gap.to_string()),
            outcome: facts.outcome.clone(),
            attribution: facts.attribution.map(|grade| grade.to_string()),
            authorisation: facts.authorisation.map(|grade| grade.to_string()),
            cause: facts.refs.first().copied(),
            further_refs: facts.refs.iter().skip(1).map(u64::to_string).reduce(|all, next| format!("{all} {next}")),
        }
    }
}

impl Stored {
    /// `rest` continues a `WHERE` clause that has chosen the log.
    pub async fn select(connection: &mut AnyConnection, log: i64, fetch: Fetch, rest: Sql) -> Result<Vec<Self>, Error> {
        let columns = match fetch {
            Fetch::AllParts => "SELECT *",
            Fetch::OpenParts => {
                "SELECT idx, kind, recorded, occurred, subject, issuer, source, session, agents, recipient, tool, gap, outcome,
                 attribution, authorisation, cause, further_refs, event_key, call_key, fingerprint, header, signature,
                 hashes, facts, person, summary, proof, removed"
            }
            Fetch::Shown => "SELECT idx, kind, recorded, occurred, header, signature, facts, person, summary, proof, removed",
        };
        let rows = sql!(columns).then(sql!(" FROM records WHERE log = ? ", log)).then(rest).rows(connection).await?;
        rows.into_iter().map(|row| Self::from_row(&row, fetch)).collect()
    }

    pub async fn insert(transaction: &mut AnyConnection, log: i64, records: &mut [Self]) -> Result<(), Error> {
        for chunk in records.chunks_mut(ROWS_PER_INSERT) {
            let Some(rows) = Sql::join(chunk.iter_mut().map(|record| record.take_values(log)), ", ") else { continue };
            let insert = sql!(StoreEngine::of(transaction).bulk_insert()).then(sql!(
                " INTO records (log, idx, kind, recorded, occurred, subject, issuer, source, session, agents,
                 recipient, tool, gap, outcome, attribution, authorisation, cause, further_refs, event_key, call_key, fingerprint, header,
                 signature, hashes, facts, person, summary, proof, digest, detail, transport) VALUES "
            ));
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
            matches!(keys.signing_key(|key| key.verify_strict(&message, &signature).is_ok()), Ok(Some(_)))
        })
    }

    /// `None` if the part is absent, or does not decrypt.
    pub fn decrypt(&self, name: PartName, header: &Header, keys: &Keys) -> Option<Part> {
        Some(split_part(&keys.decrypt(self.parts.get(&name)?, *header.parts.get(name.as_str())?)?))
    }

    /// The parts move into the statement, since a batch of them can be large.
    fn take_values(&mut self, log: i64) -> Sql {
        let (columns, identity) = (&self.columns, self.identity);
        let mut part = |name: PartName| self.parts.remove(&name);
        sql!(
            "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            log,
            self.index,
            columns.kind.as_str(),
            columns.recorded,
            columns.occurred,
            columns.subject.as_deref(),
            columns.issuer.as_deref(),
            columns.source.as_deref(),
            columns.session.as_deref(),
            columns.agents.as_deref(),
            columns.recipient.as_deref(),
            columns.tool.as_deref(),
            columns.gap.as_deref(),
            columns.outcome.as_deref(),
            columns.attribution.as_deref(),
            columns.authorisation.as_deref(),
            columns.cause,
            columns.further_refs.as_deref(),
            identity.event,
            identity.call,
            identity.fingerprint,
            self.header.clone().into_bytes(),
            self.signature.clone(),
            self.hashes.clone(),
            part(PartName::Facts),
            part(PartName::Person),
            part(PartName::Summary),
            part(PartName::Proof),
            part(PartName::Digest),
            part(PartName::Detail),
            part(PartName::Transport),
        )
    }

    fn from_row(row: &AnyRow, fetch: Fetch) -> Result<Self, Error> {
        let is_whole = fetch != Fetch::Shown;
        let text = |column: &str| if is_whole { row.try_get::<Option<String>, _>(column) } else { Ok(None) };
        let bytes = |column: &str| if is_whole { row.try_get::<Option<&[u8]>, _>(column) } else { Ok(None) };
        let hash = |column: &str| bytes(column).map(|bytes| bytes.and_then(Hash::from_slice));
        let cause: Option<i64> = if is_whole { row.try_get("cause")? } else { None };
        let names = match fetch {
            Fetch::AllParts => PartName::VARIANTS,
            Fetch::OpenParts | Fetch::Shown => &[PartName::Facts, PartName::Person, PartName::Summary, PartName::Proof],
        };
        let mut parts = BTreeMap::new();
        for &name in names {
            parts.extend(row.try_get::<Option<Vec<u8>>, _>(name.as_str())?.map(|bytes| (name, bytes)));
        }
        Ok(Self {
            index: index_of(row, "idx")?,
            columns: Columns {
                kind: row.try_get("kind")?,
                recorded: Timestamp::from_micros(row.try_get("recorded")?),
                occurred: Timestamp::from_micros(row.try_get("occurred")?),
                subject: text("subject")?,
                issuer: text("issuer")?,
                source: text("source")?,
                session: text("session")?,
                agents: text("agents")?,
                recipient: text("recipient")?,
                tool: text("tool")?,
                gap: text("gap")?,
                outcome: text("outcome")?,
                attribution: text("attribution")?,
                authorisation: text("authorisation")?,
                cause: cause.map(i64::cast_unsigned),
                further_refs: text("further_refs")?,
            },
            identity: Identity {
                event: hash("event_key")?,
                call: hash("call_key")?,
                fingerprint: hash("fingerprint")?,
            },
            header: text_of(row.try_get("header")?),
            signature: row.try_get("signature")?,
            hashes: bytes("hashes")?.unwrap_or_default().into(),
            removed: row.try_get("removed")?,
            parts,
        })
    }
}

fn split_part(bytes: &[u8]) -> Part {
    let (salt, data) = bytes.split_at(SALT_BYTES.min(bytes.len()));
    Part::new(salt, text_of(data))
}

/// Only altered bytes need the lossy way, which is several times slower.
fn text_of(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
}
