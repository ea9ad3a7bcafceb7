//! The search columns of `records`. They are derived from the signed bytes of a record and of its group.

use whosent_analysis::Record;
use whosent_evidence::Facts;

use crate::{
    Error, LogId,
    row::Row,
    search::{agents_column, searchable},
    statement::{Sql, Value, sql},
};

pub(super) const NAMES: &str = "kind, subject, issuer, source, session, own_session, agents, recipient, tool, resource,
    trace, gap, outcome, attribution, authorisation, cause, second_ref, joins";

#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub kind: String,
    pub subject: Option<String>,
    pub issuer: Option<String>,
    pub source: Option<String>,
    pub session: Option<String>,
    /// Where another report gave the record a different session. A hold on this one still covers it.
    pub own_session: Option<String>,
    pub agents: Option<String>,
    pub recipient: Option<String>,
    pub tool: Option<String>,
    pub resource: Option<String>,
    pub trace: Option<String>,
    pub gap: Option<String>,
    pub outcome: Option<String>,
    pub attribution: Option<String>,
    pub authorisation: Option<String>,
    /// The first two records that it refers to. A token or a directive that it relies on is one of them.
    pub cause: Option<u64>,
    pub second_ref: Option<u64>,
    pub joins: Option<u64>,
}

impl Columns {
    /// `own` is the record as it was signed, and `shown` the same record folded.
    pub fn derive(own: &Record, shown: &Record) -> Self {
        let no_facts = Facts::default();
        let signed = own.facts.as_ref().unwrap_or(&no_facts);
        let facts = shown.facts.as_ref().unwrap_or(&no_facts);
        // No source's report may hide a call from a search for the agent whose token it was made with.
        let by_token = signed.agents.iter().filter(|agent| signed.is_by_token() && !facts.agents.contains(agent));
        Self {
            kind: shown.header.kind.clone(),
            subject: shown.person.as_ref().map(|person| searchable(&person.subject)),
            issuer: shown.person.as_ref().and_then(|person| person.issuer.as_deref()).map(searchable),
            source: signed.source.as_deref().map(searchable),
            session: facts.session.as_deref().map(searchable),
            own_session: signed.session.as_deref().filter(|_| signed.session != facts.session).map(searchable),
            agents: agents_column(by_token.chain(&facts.agents)),
            // An inbox finds its messages by this, and no other report may send one elsewhere.
            recipient: signed.recipient.as_deref().map(searchable),
            tool: facts.tool.as_deref().map(searchable),
            resource: facts.resource.as_deref().map(searchable),
            trace: signed.trace().map(Into::into),
            gap: shown.gap().map(|gap| gap.to_string()),
            outcome: facts.outcome.clone(),
            attribution: facts.attribution.map(|grade| grade.to_string()),
            authorisation: facts.authorisation.map(|grade| grade.to_string()),
            cause: signed.refs.first().copied(),
            second_ref: signed.refs.get(1).copied(),
            joins: Some(own.group()).filter(|&group| group != own.header.index),
        }
    }

    pub(super) fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            kind: row.get("kind")?,
            subject: row.get("subject")?,
            issuer: row.get("issuer")?,
            source: row.get("source")?,
            session: row.get("session")?,
            own_session: row.get("own_session")?,
            agents: row.get("agents")?,
            recipient: row.get("recipient")?,
            tool: row.get("tool")?,
            resource: row.get("resource")?,
            trace: row.get("trace")?,
            gap: row.get("gap")?,
            outcome: row.get("outcome")?,
            attribution: row.get("attribution")?,
            authorisation: row.get("authorisation")?,
            cause: row.get("cause")?,
            second_ref: second_ref_in(row)?,
            joins: row.get("joins")?,
        })
    }

    pub(super) fn update(&self, log: LogId, index: u64) -> Sql {
        let set = sql!("UPDATE records SET (").then(sql!(NAMES)).then(sql!(") = "));
        set.then(Sql::list(self.values())).then(sql!(" WHERE log = ? AND idx = ?", log, index))
    }

    /// In the order of [`NAMES`].
    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        let texts = [
            &self.subject,
            &self.issuer,
            &self.source,
            &self.session,
            &self.own_session,
            &self.agents,
            &self.recipient,
            &self.tool,
            &self.resource,
            &self.trace,
            &self.gap,
            &self.outcome,
            &self.attribution,
            &self.authorisation,
        ];
        let second_ref = self.second_ref.map(|index| index.to_string());
        let links = [self.cause.into(), second_ref.into(), self.joins.into()];
        [self.kind.as_str().into()].into_iter().chain(texts.map(|text| text.as_deref().into())).chain(links)
    }
}

/// The column holds the number as text.
pub(super) fn second_ref_in(row: &Row) -> Result<Option<u64>, Error> {
    Ok(row.get::<Option<String>>("second_ref")?.and_then(|index| index.parse().ok()))
}
