//! What keeps a record from being erased for now: a hold, or the duty to keep a high-risk system's logs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_evidence::Timestamp;

use super::{Term, removal::about_agents};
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
}

impl std::fmt::Display for Postponed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hold(index) => write!(f, "the legal hold of record {index}, until it is released"),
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
        let mut protections: Vec<_> = self
            .holds_in_force(connection, head)
            .await?
            .into_iter()
            .map(|(hold, covers)| (Some(hold), covers))
            .collect();
        if self.policy_in(connection, log).await?.is_high_risk {
            protections.push((None, sql!("recorded > ?", Term::DUTY.cutoff(self.now())).then(about_agents())));
        }
        let mut free = BTreeSet::from_iter(batch.iter().copied());
        for (hold, protects) in protections {
            let select = with_dependants(log, batch).then(sql!(
                " SELECT root, recorded FROM dependants JOIN records ON idx = dependant WHERE log = ?",
                log
            ));
            for row in select.then(sql!(" AND ")).then(protects).rows(connection).await? {
                free.remove(&index_of(&row, "root")?);
                let end = Term::DUTY.end(Timestamp::from_micros(row.try_get("recorded")?));
                add_ground(grounds, hold.map_or(Postponed::Duty(end), Postponed::Hold));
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

/// Of the duty, only the latest end is kept.
fn add_ground(grounds: &mut Vec<Postponed>, new: Postponed) {
    for known in grounds.iter_mut() {
        match (known, &new) {
            (Postponed::Duty(end), Postponed::Duty(other)) => return *end = (*end).max(*other),
            (known, new) if known == new => return,
            _ => {}
        }
    }
    grounds.push(new);
}
