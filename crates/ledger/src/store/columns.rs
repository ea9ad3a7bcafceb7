//! The search columns of `records`. They are derived from the signed bytes of a record and of its group.

use sqlx::{Row, any::AnyRow};
use whosent_analysis::Record;
use whosent_evidence::Facts;

use super::{Sql, sql, statement::Value};
use crate::Error;

pub(super) const NAMES: &str = "kind, subject, issuer, source, session, own_session, agents, recipient, tool, resource,
    trace, gap, outcome, attribution, authorisation, cause, further_refs, joins";
/// Stands around each name in the `agents` column.
const AGENT_SEPARATOR: char = '\u{1f}';

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Columns {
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
    pub cause: Option<u64>,
    pub further_refs: Option<String>,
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
            further_refs: signed.refs.iter().skip(1).map(u64::to_string).reduce(|all, next| format!("{all} {next}")),
            joins: Some(own.group()).filter(|&group| group != own.header.index),
        }
    }

    pub(super) fn from_row(row: &AnyRow) -> Result<Self, Error> {
        let text = |column: &str| row.try_get::<Option<String>, _>(column);
        let index = |column: &str| row.try_get::<Option<i64>, _>(column).map(|index| index.map(i64::cast_unsigned));
        Ok(Self {
            kind: row.try_get("kind")?,
            subject: text("subject")?,
            issuer: text("issuer")?,
            source: text("source")?,
            session: text("session")?,
            own_session: text("own_session")?,
            agents: text("agents")?,
            recipient: text("recipient")?,
            tool: text("tool")?,
            resource: text("resource")?,
            trace: text("trace")?,
            gap: text("gap")?,
            outcome: text("outcome")?,
            attribution: text("attribution")?,
            authorisation: text("authorisation")?,
            cause: index("cause")?,
            further_refs: text("further_refs")?,
            joins: index("joins")?,
        })
    }

    pub(super) fn update(&self, log: i64, index: u64) -> Sql {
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
        let links = [self.cause.into(), self.further_refs.as_deref().into(), self.joins.into()];
        [self.kind.as_str().into()].into_iter().chain(texts.map(|text| text.as_deref().into())).chain(links)
    }
}

/// The `agents` column for a chain. One name in this form is found in every chain that has it.
pub(crate) fn agents_column<'a>(agents: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let names: String = agents.into_iter().map(|name| format!("{}{AGENT_SEPARATOR}", searchable(name))).collect();
    (!names.is_empty()).then(|| format!("{AGENT_SEPARATOR}{names}"))
}

pub(crate) fn agents_of(column: &str) -> impl Iterator<Item = &str> {
    column.split(AGENT_SEPARATOR).filter(|name| !name.is_empty())
}

pub(crate) fn searchable(text: &str) -> String {
    text.replace(['\0', AGENT_SEPARATOR], "\u{fffd}")
}
