//! The `records` table.

use std::{collections::BTreeMap, ops::Deref};

use sqlx::{AnyConnection, Row, any::AnyRow};
use strum::VariantArray;
use whosent_evidence::{Facts, Hash, PartName, Person, merkle::Subtree};

use super::{
    Engine, Sql,
    signed::{SHOWN_PARTS, Signed},
    sql,
};
use crate::Error;

/// What a role may read at once. The proof follows when its tokens have expired.
pub(crate) const OPEN_PARTS: [PartName; 3] = [PartName::Facts, PartName::Person, PartName::Summary];
/// Stands around each name in the `agents` column.
const AGENT_SEPARATOR: char = '\u{1f}';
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

/// What searches go by, from the facts and the person.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Columns {
    pub subject: Option<String>,
    pub issuer: Option<String>,
    pub source: Option<String>,
    pub session: Option<String>,
    pub agents: Option<String>,
    pub recipient: Option<String>,
    pub tool: Option<String>,
    pub resource: Option<String>,
    pub trace: Option<String>,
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
    pub fn derive(facts: &Facts, person: Option<&Person>) -> Self {
        Self {
            subject: person.map(|person| searchable(&person.subject)),
            issuer: person.and_then(|person| person.issuer.as_deref()).map(searchable),
            source: facts.source.as_deref().map(searchable),
            session: facts.session.as_deref().map(searchable),
            agents: agents_column(&facts.agents),
            recipient: facts.recipient.as_deref().map(searchable),
            tool: facts.tool.as_deref().map(searchable),
            resource: facts.resource.as_deref().map(searchable),
            trace: facts.trace().map(Into::into),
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
                "SELECT idx, kind, recorded, occurred, subject, issuer, source, session, agents, recipient, tool, resource, trace, gap, outcome,
                 attribution, authorisation, cause, further_refs, event_key, call_key, fingerprint, header, signature,
                 hashes, facts, person, summary, proof, removed"
            }
        };
        let rows = sql!(columns).then(sql!(" FROM records WHERE log = ? ", log)).then(rest).rows(connection).await?;
        rows.into_iter().map(|row| Self::from_row(&row, fetch)).collect()
    }

    pub async fn insert(transaction: &mut AnyConnection, log: i64, records: &mut [Self]) -> Result<(), Error> {
        for chunk in records.chunks_mut(ROWS_PER_INSERT) {
            let Some(rows) = Sql::join(chunk.iter_mut().map(|record| record.take_values(log)), ", ") else { continue };
            let insert = sql!(Engine::of(transaction).bulk_insert()).then(sql!(
                " INTO records (log, idx, kind, recorded, occurred, subject, issuer, source, session, agents,
                 recipient, tool, resource, trace, gap, outcome, attribution, authorisation, cause, further_refs, event_key, call_key, fingerprint, header,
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

    /// The parts move into the statement, since a batch of them can be large.
    fn take_values(&mut self, log: i64) -> Sql {
        let Self { signed, columns, identity, hashes } = self;
        let mut part = |name: PartName| signed.parts.remove(&name);
        sql!(
            "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            log,
            signed.index,
            signed.kind.as_str(),
            signed.recorded,
            signed.occurred,
            columns.subject.as_deref(),
            columns.issuer.as_deref(),
            columns.source.as_deref(),
            columns.session.as_deref(),
            columns.agents.as_deref(),
            columns.recipient.as_deref(),
            columns.tool.as_deref(),
            columns.resource.as_deref(),
            columns.trace.as_deref(),
            columns.gap.as_deref(),
            columns.outcome.as_deref(),
            columns.attribution.as_deref(),
            columns.authorisation.as_deref(),
            columns.cause,
            columns.further_refs.as_deref(),
            identity.event,
            identity.call,
            identity.fingerprint,
            signed.header.clone().into_bytes(),
            signed.signature.clone(),
            hashes.clone(),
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
        let text = |column: &str| row.try_get::<Option<String>, _>(column);
        let hash = |column: &str| row.try_get::<Option<&[u8]>, _>(column).map(|bytes| bytes.and_then(Hash::from_slice));
        let names = if fetch == Fetch::AllParts { PartName::VARIANTS } else { &SHOWN_PARTS };
        Ok(Self {
            signed: Signed::from_row(row, names)?,
            columns: Columns {
                subject: text("subject")?,
                issuer: text("issuer")?,
                source: text("source")?,
                session: text("session")?,
                agents: text("agents")?,
                recipient: text("recipient")?,
                tool: text("tool")?,
                resource: text("resource")?,
                trace: text("trace")?,
                gap: text("gap")?,
                outcome: text("outcome")?,
                attribution: text("attribution")?,
                authorisation: text("authorisation")?,
                cause: row.try_get::<Option<i64>, _>("cause")?.map(i64::cast_unsigned),
                further_refs: text("further_refs")?,
            },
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
