//! What a grant or a hold is about.

use std::fmt;

use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::Period;
use whosent_log::{Error, names::checked_subject};
use whosent_store::search::Selection;

use crate::{filter::Filter, persons::PersonQuery};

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

    pub(crate) fn check(&self) -> Result<(), Error> {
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
    pub(crate) fn covers(&self, record: &Record, person: Option<&Selection>) -> bool {
        match (self, person) {
            (Self::Person(_), Some(person)) => person.covers(record),
            (Self::Person(query), None) => record.person.as_ref().is_some_and(|one| one.subject == query.subject),
            (Self::Session(id), _) => record.facts.as_ref().is_some_and(|facts| facts.session.as_ref() == Some(id)),
            (Self::Period(period), _) => period.contains(record.header.occurred),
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
