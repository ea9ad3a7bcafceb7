//! Which records of a log a reader asks for, and may see.

use strum::VariantArray;
use whosent_analysis::figures::Identity;
use whosent_evidence::{Attribution, Authorisation, Gap, Kind, Outcome, Period};

use super::{Selection, searchable};
use crate::{
    Engine, LogId,
    search::{agents_column, identities::is_any_of},
    statement::{Sql, sql},
};

/// A record matches if it meets every member. Lists, counts and exports all go by this.
#[derive(Clone)]
pub struct Query {
    pub log: LogId,
    /// Only the log's first records, up to this many.
    pub size: u64,
    /// A record must have occurred in one of these. They are in order, and none touches the next.
    pub periods: Vec<Period>,
    /// If set, only what these identities sent.
    pub senders: Option<Vec<Identity>>,
    /// A record must be in each of these.
    pub persons: Vec<Selection>,
    pub conditions: Conditions,
    pub among: Option<Among>,
}

/// Some records of a log.
#[derive(Clone)]
pub struct Among(pub(crate) Sql);

impl Among {
    /// They go as one value, since there can be more of them than a statement takes.
    pub fn these(engine: Engine, indexes: impl IntoIterator<Item = u64>) -> Self {
        let list = format!("[{}]", Vec::from_iter(indexes.into_iter().map(|index| index.to_string())).join(","));
        Self(sql!("idx IN ").then(sql!(engine.dialect().numbers_in_json, list)))
    }
}

/// What the search columns must hold. A member that is `None` or empty matches anything.
#[derive(Clone, Default, PartialEq)]
pub struct Conditions {
    /// Anywhere in the chain.
    pub agent: Option<String>,
    pub tool: Option<String>,
    pub session: Option<String>,
    pub resource: Option<String>,
    pub trace: Option<String>,
    /// The record of a token that it relies on.
    pub token: Option<u64>,
    pub kinds: Vec<Kind>,
    pub outcomes: Vec<Outcome>,
    pub gaps: Vec<Gap>,
    pub attribution: Option<Attribution>,
    pub authorisation: Option<Authorisation>,
}

impl Query {
    /// Whether it goes by time alone, so that the tallies can answer it.
    pub(crate) fn is_by_time_alone(&self) -> bool {
        self.senders.is_none()
            && self.persons.is_empty()
            && self.among.is_none()
            && self.conditions == Conditions::default()
    }

    pub(crate) fn where_clause(&self) -> Sql {
        // The sum keeps a planner from choosing the index by position over one that gives the order asked for.
        let start = sql!(" WHERE log = ? AND idx + 0 < ?", self.log, self.size);
        let periods = Sql::any(self.periods.iter().map(|&period| occurred_in(period)));
        let senders = self.senders.as_ref().map(is_any_of);
        let persons = self.persons.iter().map(|person| person.condition(self.log));
        let among = self.among.clone().map(|among| among.0);
        let all =
            [periods].into_iter().chain(senders).chain(persons).chain(among).chain(self.conditions.each(self.log));
        all.fold(start, Sql::and)
    }
}

impl Conditions {
    fn each(&self, log: LogId) -> impl Iterator<Item = Sql> {
        let equal = |condition: &'static str, value: &Option<String>| {
            value.as_deref().map(|value| sql!(condition, searchable(value)))
        };
        let one_of = |column_in: &'static str, words: Vec<&str>| {
            (!words.is_empty()).then(|| sql!(column_in).then(Sql::list(words)))
        };
        let all = [
            equal("tool = ?", &self.tool),
            equal("session = ?", &self.session),
            equal("resource = ?", &self.resource),
            equal("trace = ?", &self.trace),
            self.token.map(|token| {
                let first = sql!("idx IN (SELECT idx FROM records WHERE log = ? AND cause = ?", log, token);
                first.then(sql!(
                    " UNION SELECT idx FROM records WHERE log = ? AND second_ref = ?)",
                    log,
                    token.to_string()
                ))
            }),
            self.attribution.map(|grade| sql!("attribution = ?", grade.to_string())),
            self.authorisation.map(|grade| sql!("authorisation = ?", grade.to_string())),
            // This is the one exact test for a substring that both engines spell alike.
            agents_column(&self.agent).map(|agent| sql!("replace(agents, ?, '') <> agents", agent)),
            one_of("kind IN ", self.kinds.iter().map(|kind| kind.as_str()).collect()),
            one_of("outcome IN ", self.outcomes.iter().map(<&str>::from).collect()),
            one_of("gap IN ", self.gaps.iter().map(<&str>::from).collect()),
        ];
        all.into_iter().flatten()
    }
}

/// An open end is left out, since a planner would take it for a narrow range and prefer its index.
pub(crate) fn occurred_in(period: Period) -> Sql {
    let ends = [period.from.map(|from| sql!("occurred >= ?", from)), period.to.map(|to| sql!("occurred < ?", to))];
    sql!("(").then(Sql::join(ends.into_iter().flatten(), " AND ").unwrap_or(sql!("1 = 1"))).then(sql!(")"))
}

/// The condition that a record tells of agents, and not of what staff did to the log. Only such records expire.
pub(crate) fn about_agents() -> Sql {
    let kinds = Kind::VARIANTS.iter().filter(|kind| kind.is_about_agents());
    sql!("kind IN ").then(Sql::list(kinds.map(|kind| kind.as_str())))
}
