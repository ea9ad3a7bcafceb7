//! The records of some persons.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_analysis::{Record, figures::Identity};

use super::searchable;
use crate::{
    LogId,
    search::identities,
    statement::{Sql, sql},
};

/// A hold or a grant keeps the one that it began with, so that no later link or unlink changes its reach unseen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// A sender with this subject, at any issuer.
    pub subject: Option<String>,
    pub identities: BTreeSet<Identity>,
    pub pseudonyms: BTreeSet<String>,
}

impl Selection {
    /// What those identities sent.
    pub fn of_senders(identities: impl IntoIterator<Item = Identity>) -> Self {
        Self { identities: identities.into_iter().collect(), ..Self::default() }
    }

    /// What is about those affected persons.
    pub fn of_affected(pseudonyms: BTreeSet<String>) -> Self {
        Self { pseudonyms, ..Self::default() }
    }
    pub fn add(&mut self, other: Self) {
        self.identities.extend(other.identities);
        self.pseudonyms.extend(other.pseudonyms);
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.identities.is_disjoint(&other.identities) || !self.pseudonyms.is_disjoint(&other.pseudonyms)
    }

    /// Whether the subject alone selects all of it.
    pub fn is_one_subject(&self) -> bool {
        let has_subject = |subject: &String| self.identities.iter().all(|(own, _)| own == subject);
        self.pseudonyms.is_empty() && self.subject.as_ref().is_some_and(has_subject)
    }

    /// A condition on the records of that log.
    pub(crate) fn condition(&self, log: LogId) -> Sql {
        let subject = self.subject.as_deref().map(|subject| sql!("subject = ?", searchable(subject)));
        let others = self.identities.iter().filter(|(own, _)| self.subject.as_ref() != Some(own)).map(identities::is);
        let as_sender = Sql::any(subject.into_iter().chain(others));
        if self.pseudonyms.is_empty() {
            return as_sender;
        }
        // With `OR` in place of the union, a planner would read the whole log.
        let is_sender = self.subject.is_some() || !self.identities.is_empty();
        let sent =
            if is_sender { sql!(" UNION SELECT idx FROM records WHERE log = ?", log).and(as_sender) } else { sql!("") };
        sql!("idx IN (").then(self.affecting(log)).then(sent).then(sql!(")"))
    }

    /// By the signed content of the record and of its group, and not by the search columns.
    pub fn covers(&self, record: &Record) -> bool {
        let is_sender = record.person.as_ref().is_some_and(|sender| {
            self.subject.as_ref() == Some(&sender.subject) || self.identities.contains(&sender.identity())
        });
        is_sender || record.about.iter().any(|pseudonym| self.pseudonyms.contains(pseudonym))
    }

    /// Selects the whole group of each record that is about them.
    fn affecting(&self, log: LogId) -> Sql {
        let theirs = || {
            sql!(" WHERE affected.log = ? AND pseudonym IN ", log)
                .then(Sql::list(self.pseudonyms.iter().map(String::as_str)))
        };
        sql!("SELECT head FROM affected_records AS affected")
            .then(theirs())
            .then(sql!(
                " UNION SELECT member.idx FROM affected_records AS affected
                 JOIN records AS member ON member.log = affected.log AND member.joins = affected.head"
            ))
            .then(theirs())
    }
}
