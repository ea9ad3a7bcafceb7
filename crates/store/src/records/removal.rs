//! Deletes parts together with all that was derived from them, and finds records again after a restore.

use whosent_analysis::figures::Identity;
use whosent_evidence::{PartName, RemovalReason, Timestamp};

use super::{RemovedPart, groups};
use crate::{
    Connection, Engine, Error, LogId, Transaction, affected, candidates, directives, names,
    search::identities::identity_in,
    statement::{Sql, sql},
    tallies,
};

/// Some records that were written by some time. After a fork, later records can have their indexes.
pub struct Pointed {
    pub log: LogId,
    pub indexes: Vec<u64>,
    pub until: Timestamp,
}

/// `removal` is the record that accounts for it, or `None` if that is in the log's successor.
pub async fn remove(
    transaction: &mut Transaction,
    log: LogId,
    indexes: &[u64],
    parts: &[PartName],
    reason: RemovalReason,
    removal: Option<u64>,
) -> Result<(), Error> {
    let these = sql!("idx IN ").then(Sql::list(indexes.iter().copied()));
    let unnamed = if parts.contains(&PartName::Person) {
        names::senders_where(transaction, log, these).await?
    } else {
        Vec::new()
    };
    for &part in parts {
        let entry = RemovedPart { part, reason, removal }.entry();
        let update = sql!("UPDATE records SET ")
            .then(sql!(part.as_str()))
            .then(sql!(" = NULL"))
            .then(sql!(derived_from(part)))
            .then(sql!(", removed = COALESCE(removed, '') || ? WHERE log = ? AND idx IN ", entry, log))
            .then(Sql::list(indexes.iter().copied()))
            .and(is_stored(part));
        match part {
            PartName::Facts | PartName::Person => tallies::follow(transaction, log, indexes, vec![update]).await?,
            _ => update.execute(transaction).await?,
        }
    }
    candidates::delete_removed(transaction, log, indexes, parts).await?;
    let takes_any = |these: &[PartName]| parts.iter().any(|part| these.contains(part));
    if takes_any(&[PartName::About]) {
        affected::unlink(transaction, log, indexes).await?;
    }
    if takes_any(&[PartName::Facts, PartName::Person]) {
        // What another report took from these must go too.
        groups::refold(transaction, log, &indexes.iter().copied().collect()).await?;
    }
    if takes_any(&[PartName::Facts, PartName::Person, PartName::Proof]) {
        directives::delete(transaction, log, indexes).await?;
    }
    if takes_any(&super::OPEN_PARTS) {
        crate::search_index::note_removal(transaction, log, indexes).await?;
    }
    names::delete_absent(transaction, log, &unnamed).await?;
    crate::word_filters::discard(transaction, log, indexes).await
}

/// Frees the space of the parts that these records have lost. SQLite merges pages only when rows leave them, so the rows
/// move to the end of the table. PostgreSQL's own vacuum needs no help.
pub async fn compact(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    if transaction.engine() == Engine::Postgres {
        return Ok(());
    }
    let last: u64 = sql!("SELECT MAX(rowid) FROM records").value(transaction).await?;
    let update = sql!(
        "UPDATE records SET rowid = ? + place
        FROM (SELECT rowid AS old, row_number() OVER (ORDER BY rowid) AS place FROM records WHERE log = ? AND idx IN ",
        last,
        log,
    );
    update.then(Sql::list(indexes.iter().copied())).then(sql!(") WHERE records.rowid = old")).execute(transaction).await
}

/// Those of the records that still have one of these parts, in order.
pub async fn having_any(connection: &mut Connection, records: Pointed, parts: &[PartName]) -> Result<Vec<u64>, Error> {
    let has_any = Sql::any(parts.iter().map(|&part| is_stored(part)));
    records.select("idx").and(has_any).then(sql!(" ORDER BY idx")).column(connection).await
}

/// The persons that those records still show.
pub async fn identities_of(connection: &mut Connection, records: Pointed) -> Result<Vec<Identity>, Error> {
    records.select("subject, issuer").and(sql!("subject IS NOT NULL")).all(connection, identity_in).await
}

/// The sessions that those records still name themselves.
pub async fn sessions_of(connection: &mut Connection, records: Pointed) -> Result<Vec<String>, Error> {
    let sessions: Vec<Option<String>> = records.select("COALESCE(own_session, session)").column(connection).await?;
    Ok(sessions.into_iter().flatten().collect())
}

impl Pointed {
    fn select(self, columns: &'static str) -> Sql {
        let from = sql!(" FROM records WHERE log = ? AND recorded + 0 <= ? AND idx IN ", self.log, self.until);
        sql!("SELECT ").then(sql!(columns)).then(from).then(Sql::list(self.indexes))
    }
}

pub(super) fn is_stored(part: PartName) -> Sql {
    sql!(part.as_str()).then(sql!(" IS NOT NULL"))
}

/// Clears the search columns that come from a part.
fn derived_from(part: PartName) -> &'static str {
    match part {
        PartName::Person => ", subject = NULL, issuer = NULL",
        PartName::Facts => {
            ", source = NULL, session = NULL, own_session = NULL, agents = NULL, recipient = NULL, tool = NULL,
             resource = NULL, trace = NULL, gap = NULL, outcome = NULL, attribution = NULL, authorisation = NULL,
             cause = NULL, second_ref = NULL"
        }
        _ => "",
    }
}
