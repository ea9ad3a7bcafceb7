//! The records of some persons.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use whosent_analysis::{Record, figures::Identity};

use crate::{
    Error,
    filter::is_any_of,
    store::{Sql, columns::searchable, groups, records::index_of, sql},
};

/// A hold or a grant keeps the one that it began with, so that no later link or unlink changes its reach unseen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Selection {
    /// A sender with this subject, at any issuer.
    pub subject: Option<String>,
    pub identities: BTreeSet<Identity>,
    pub pseudonyms: BTreeSet<String>,
}

impl Selection {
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
    pub fn condition(&self, log: i64) -> Sql {
        let others = self.identities.iter().filter(|(own, _)| self.subject.as_ref() != Some(own));
        let conditions = [
            self.subject.as_deref().map(|subject| sql!("subject = ?", searchable(subject))),
            is_any_of(&Vec::from_iter(others.cloned())),
            (!self.pseudonyms.is_empty()).then(|| self.affecting(log)),
        ];
        sql!("(").then(Sql::join(conditions.into_iter().flatten(), " OR ").unwrap_or(sql!("1 = 0"))).then(sql!(")"))
    }

    /// With the whole group of each. Its senders and its affected persons are sought apart, so that each uses its index.
    pub async fn records_in(&self, connection: &mut AnyConnection, log: i64) -> Result<BTreeSet<u64>, Error> {
        let as_sender = Self { pseudonyms: BTreeSet::new(), ..self.clone() };
        let as_affected = Self { pseudonyms: self.pseudonyms.clone(), ..Self::default() };
        let mut heads = BTreeSet::new();
        for half in [as_sender, as_affected].into_iter().filter(|half| *half != Self::default()) {
            let select = sql!("SELECT COALESCE(joins, idx) AS head FROM records WHERE log = ? AND ", log)
                .then(half.condition(log));
            select.each(connection, |row| index_of(&row, "head").map(|head| _ = heads.insert(head))).await?;
        }
        groups::members(connection, log, &heads).await
    }

    /// By the signed content of the record and of its group, and not by the search columns.
    pub fn covers(&self, record: &Record) -> bool {
        let is_sender = record.person.as_ref().is_some_and(|sender| {
            self.subject.as_ref() == Some(&sender.subject) || self.identities.contains(&sender.identity())
        });
        is_sender || record.about.iter().any(|pseudonym| self.pseudonyms.contains(pseudonym))
    }

    /// The whole group of each record that is about them.
    fn affecting(&self, log: i64) -> Sql {
        let theirs = || {
            sql!(" WHERE affected.log = ? AND pseudonym IN ", log)
                .then(Sql::list(self.pseudonyms.iter().map(String::as_str)))
        };
        sql!("idx IN (SELECT head FROM affected_records AS affected")
            .then(theirs())
            .then(sql!(
                " UNION SELECT member.idx FROM affected_records AS affected
                 JOIN records AS member ON member.log = affected.log AND member.joins = affected.head"
            ))
            .then(theirs())
            .then(sql!(")"))
    }
}
