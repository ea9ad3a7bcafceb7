use std::fmt;

use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::Period;

use super::{Finder, mentions::ERASED};
use crate::{
    Error, Filter, KnownPerson, PersonQuery, Reader,
    admin::checked_subject,
    persons::{Selection, Sought, only_one},
};

const MAX_SESSION_BYTES: usize = 1 << 10;

/// The records that a grant or a hold is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// What was done in their name, and what is about them.
    Person(PersonQuery),
    Session(String),
    /// By the time at which records occurred.
    Period(Period),
}

impl Extent {
    pub const SYSTEM: Self = Self::Period(Period::ALL);

    pub(super) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Person(person) => checked_subject(&person.subject).map(drop),
            Self::Session(id) if id.is_empty() || id.len() > MAX_SESSION_BYTES => {
                Err(Error::Invalid("a session's id has 1 to 1,024 bytes".into()))
            }
            Self::Period(period) if period.is_empty() => {
                Err(Error::Invalid("the period must start before it ends".into()))
            }
            _ => Ok(()),
        }
    }

    /// Returns the extent as Whosent's own records word it, and its person if it has one.
    ///
    /// A mistyped name would cover nothing unnoticed, and whatever was typed would stay on record unmasked.
    pub(crate) async fn on_record(&self, reader: &Reader) -> Result<(Self, Option<KnownPerson>), Error> {
        self.check()?;
        let nothing = || Error::NotFound(format!("nothing is on record among {self}"));
        match self {
            Self::Person(query) => {
                let ledger = reader.ledger();
                let people = ledger
                    .identify(&mut *ledger.0.database.read().await?, reader.head(), query, Sought::Anyone)
                    .await?;
                let person = only_one(people)?.ok_or_else(nothing)?;
                let is_there = reader.has_records_of(&person.selection()).await?;
                is_there.then(|| (Self::Person(person.label()), Some(person))).ok_or_else(nothing)
            }
            Self::Session(_) if reader.count(&self.filter()).await? == 0 => Err(nothing()),
            _ => Ok((self.clone(), None)),
        }
    }

    pub fn filter(&self) -> Filter {
        match self.clone() {
            Self::Person(PersonQuery { subject, issuer }) => {
                Filter { person: Some(subject), issuer, ..Filter::default() }
            }
            Self::Session(session) => Filter { session: Some(session), ..Filter::default() },
            Self::Period(period) => Filter { period, ..Filter::default() },
        }
    }

    /// By the record's signed content, not by its search columns. `person` is who the extent stood for at the start.
    pub(super) fn covers(&self, record: &Record, person: Option<&Selection>) -> bool {
        match (self, person) {
            (Self::Person(_), Some(person)) => person.covers(record),
            (Self::Person(query), None) => record.person.as_ref().is_some_and(|one| one.subject == query.subject),
            (Self::Session(id), _) => record.facts.as_ref().is_some_and(|facts| facts.session.as_ref() == Some(id)),
            (Self::Period(period), _) => period.contains(record.header.occurred),
        }
    }

    /// If it is about the erased person, it then matches no record.
    pub(super) fn forget(&mut self, person: &mut Option<Selection>, finder: &Finder) {
        match self {
            Self::Person(query)
                if person.as_ref().map_or_else(|| finder.has_subject(&query.subject), |own| finder.is(own)) =>
            {
                (*query, *person) = (ERASED.into(), Some(Selection::default()));
            }
            Self::Session(id) => finder.forget_session(id),
            _ => {}
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(person) => write!(f, "the records of the person {person}"),
            Self::Session(id) => write!(f, "the records of the session {id}"),
            Self::Period(Period::ALL) => f.write_str("all the system's records"),
            Self::Period(period) => write!(f, "the records {period}"),
        }
    }
}
