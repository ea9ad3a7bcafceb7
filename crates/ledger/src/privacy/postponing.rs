//! What keeps a record from being erased for now: a hold, or a duty to keep it that binds today.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_evidence::Timestamp;

use super::{OtherDuty, Term, removal::about_agents};
use crate::{
    Error, Head, Ledger,
    store::{Sql, records::index_of, sql},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Postponed {
    /// With the hold's record.
    Hold(u64),
    /// The six months of a high-risk system, which end then for the newest of the records.
    Duty(Timestamp),
    /// Likewise, with the ground that the policy names.
    OtherDuty(String, Timestamp),
}

impl std::fmt::Display for Postponed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hold(index) => write!(f, "the legal hold of record {index}, until it is released"),
            Self::OtherDuty(ground, end) => {
                write!(f, "the duty under {ground}, until {} (UTC)", end.utc().date_naive())
            }
            Self::Duty(end) => {
                write!(
                    f,
                    "the duty to keep a high-risk system's logs for six months, until {} (UTC)",
                    end.utc().date_naive()
                )
            }
        }
    }
}

enum Protection {
    Hold(u64),
    Duty,
    Other(OtherDuty),
}

impl Protection {
    fn of(&self, recorded: Timestamp) -> Postponed {
        match self {
            Self::Hold(index) => Postponed::Hold(*index),
            Self::Duty => Postponed::Duty(Term::DUTY.end(recorded)),
            Self::Other(duty) => Postponed::OtherDuty(duty.ground.clone(), duty.term.end(recorded)),
        }
    }
}

impl Ledger {
    /// Adds to `grounds` what protects the others.
    pub(super) async fn unprotected(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        batch: &[u64],
        grounds: &mut Vec<Postponed>,
    ) -> Result<Vec<u64>, Error> {
        let log = head.id;
        let holds = self.holds_in_force(connection, head).await?.into_iter();
        let mut protections: Vec<_> = holds.map(|(hold, covers)| (Protection::Hold(hold), covers)).collect();
        let younger_than = |term: Term| sql!("recorded > ?", term.cutoff(self.now())).then(about_agents());
        if self.must_keep_logs(connection, log, self.now().utc().date_naive()).await? {
            protections.push((Protection::Duty, younger_than(Term::DUTY)));
        }
        if let Some(duty) = self.policy_in(connection, log).await?.other_duty {
            let covers = younger_than(duty.term);
            protections.push((Protection::Other(duty), covers));
        }
        let mut free = BTreeSet::from_iter(batch.iter().copied());
        for (protection, protects) in protections {
            let select = with_dependants(log, batch).then(sql!(
                " SELECT root, recorded FROM dependants JOIN records ON idx = dependant WHERE log = ?",
                log
            ));
            for row in select.then(sql!(" AND ")).then(protects).rows(connection).await? {
                free.remove(&index_of(&row, "root")?);
                add_ground(grounds, protection.of(Timestamp::from_micros(row.try_get("recorded")?)));
            }
        }
        Ok(free.into_iter().collect())
    }
}

/// What follows "kept by".
pub(super) fn grounds_in_words(grounds: &[Postponed]) -> String {
    grounds.iter().map(ToString::to_string).collect::<Vec<_>>().join("; and by ")
}

/// Pairs each record with itself, and a directive or token with all that rely on it, whose proof would go with it.
fn with_dependants(log: i64, batch: &[u64]) -> Sql {
    sql!("WITH RECURSIVE dependants (root, dependant, relied_on) AS (SELECT idx, idx, kind FROM records WHERE log = ? AND idx IN ", log)
        .then(Sql::list(batch.iter().copied()))
        .then(sql!(
            " UNION SELECT root, idx, kind FROM dependants JOIN records ON log = ? AND relied_on IN ('directive', 'delegation')
             AND (cause = dependant OR further_refs = CAST(dependant AS TEXT)))",
            log
        ))
}

/// Of a duty, only the latest end is kept.
fn add_ground(grounds: &mut Vec<Postponed>, new: Postponed) {
    for known in grounds.iter_mut() {
        match (known, &new) {
            (Postponed::Duty(end), Postponed::Duty(other))
            | (Postponed::OtherDuty(_, end), Postponed::OtherDuty(_, other)) => return *end = (*end).max(*other),
            (known, new) if known == new => return,
            _ => {}
        }
    }
    grounds.push(new);
}
