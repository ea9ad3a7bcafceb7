use std::fmt;

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use whosent_evidence::{Period, Record, figures::Identity};

use crate::{
    Error, Filter, Reader,
    admin::{aliases_of, checked_subject},
    redact::Names,
};

const MAX_SESSION_BYTES: usize = 1 << 10;
/// Stands for a subject that was erased. It matches no record.
const ERASED: &str = "[erased]";

/// The records that a grant or a hold is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// A subject at any issuer, and its aliases.
    Person(String),
    Session(String),
    /// By the time at which records occurred.
    Period(Period),
}

impl Extent {
    pub const SYSTEM: Self = Self::Period(Period::ALL);

    pub(super) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Person(subject) => checked_subject(subject).map(drop),
            Self::Session(id) if id.is_empty() || id.len() > MAX_SESSION_BYTES => {
                Err(Error::Invalid("a session's id has 1 to 1,024 bytes".into()))
            }
            Self::Period(period) if period.is_empty() => {
                Err(Error::Invalid("the period must start before it ends".into()))
            }
            _ => Ok(()),
        }
    }

    /// A mistyped name would cover nothing unnoticed, and whatever was typed would stay on record unmasked.
    pub(crate) async fn require_on_record(&self, reader: &Reader) -> Result<(), Error> {
        self.check()?;
        let is_there = matches!(self, Self::Period(_)) || reader.count(&self.filter()).await? > 0;
        is_there.then_some(()).ok_or_else(|| Error::NotFound(format!("nothing is on record among {self}")))
    }

    pub fn filter(&self) -> Filter {
        match self.clone() {
            Self::Person(subject) => Filter { person: Some(subject), ..Filter::default() },
            Self::Session(session) => Filter { session: Some(session), ..Filter::default() },
            Self::Period(period) => Filter { period, ..Filter::default() },
        }
    }

    pub(super) async fn aliases(&self, connection: &mut AnyConnection) -> Result<Vec<Identity>, Error> {
        let Self::Person(subject) = self else { return Ok(Vec::new()) };
        Ok(aliases_of(connection, subject).await?.concat())
    }

    /// By the record's signed content, not by its search columns.
    pub(super) fn covers(&self, record: &Record, aliases: &[Identity]) -> bool {
        match self {
            Self::Person(subject) => {
                record.person.as_ref().is_some_and(|one| one.subject == *subject || aliases.contains(&one.identity()))
            }
            Self::Session(id) => record.facts.as_ref().is_some_and(|facts| facts.session.as_ref() == Some(id)),
            Self::Period(period) => period.contains(record.header.occurred),
        }
    }

    pub(super) fn forget(&mut self, names: &Names) {
        if let Self::Person(text) | Self::Session(text) = self {
            forget_in(text, names);
        }
    }
}

pub(crate) fn forget_in(text: &mut String, names: &Names) {
    if names.is_in(text) {
        *text = ERASED.into();
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(subject) => write!(f, "the records of the person {subject}"),
            Self::Session(id) => write!(f, "the records of the session {id}"),
            Self::Period(Period::ALL) => f.write_str("all the system's records"),
            Self::Period(period) => write!(f, "the records {period}"),
        }
    }
}
