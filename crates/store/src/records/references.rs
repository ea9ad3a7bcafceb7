//! How records refer to each other, and so which ones a bundle needs beside those that were asked for.

use std::ops::RangeInclusive;

use whosent_evidence::{Facts, Kind, PartName, Period, RemovalReason, Timestamp};

use super::{RemovedPart, columns::second_ref_in, facts, signed::IN_SUCCESSOR, split_part};
use crate::{
    Connection, Error, LogId,
    row::Row,
    statement::{Sql, sql},
};

/// What one record refers to.
pub struct References {
    pub index: u64,
    pub kind: String,
    pub occurred: Timestamp,
    pub refs: Vec<u64>,
    /// The records that account for its parts that are gone.
    pub removals: Vec<u64>,
}

pub struct Correction {
    pub index: u64,
    /// The record that it corrects, and the first record of that one's group.
    pub corrected: Vec<u64>,
}

pub async fn of(connection: &mut Connection, log: LogId, indexes: Vec<u64>) -> Result<Vec<References>, Error> {
    // Only the first two references have columns, so the facts are read where there can be more.
    let select = sql!(
        "SELECT idx, kind, occurred, removed, cause, second_ref,
         CASE WHEN second_ref IS NOT NULL THEN facts END AS facts FROM records WHERE log = ? AND idx IN ",
        log
    );
    let read = |row: &Row| {
        let facts = row.get::<Option<Vec<u8>>>("facts")?.map(facts::in_full);
        let facts = facts.and_then(|part| serde_json::from_str::<Facts>(&split_part(&part).data).ok());
        let later = facts.into_iter().flat_map(|facts| facts.refs).skip(2);
        Ok(References {
            index: row.get("idx")?,
            kind: row.get("kind")?,
            occurred: row.get("occurred")?,
            refs: [row.get("cause")?, second_ref_in(row)?].into_iter().flatten().chain(later).collect(),
            removals: RemovedPart::all_in(row)?.iter().filter_map(|removed| removed.removal).collect(),
        })
    };
    select.then(Sql::list(indexes)).all(connection, read).await
}

/// The records of that kind whose first reference is to this one, in order.
pub async fn caused_by(connection: &mut Connection, log: LogId, cause: u64, kind: Kind) -> Result<Vec<u64>, Error> {
    let select = sql!(
        "SELECT idx FROM records WHERE log = ? AND cause = ? AND kind = ? ORDER BY idx + 0",
        log,
        cause,
        kind.as_str()
    );
    select.column(connection).await
}

pub async fn corrections(connection: &mut Connection, log: LogId) -> Result<Vec<Correction>, Error> {
    let read = |row: &Row| {
        let corrected: [Option<u64>; 2] = [row.get("cause")?, row.get("joins")?];
        Ok(Correction { index: row.get("idx")?, corrected: corrected.into_iter().flatten().collect() })
    };
    sql!("SELECT idx, joins, cause FROM records WHERE log = ? AND kind = 'correction'", log).all(connection, read).await
}

/// Gives `take` each record that joins another, with the first record of its group. Without `among`, it reads the
/// whole log's from an index, which is quicker for many.
pub async fn each_joined(
    connection: &mut Connection,
    log: LogId,
    among: Option<Vec<u64>>,
    mut take: impl FnMut(u64, u64),
) -> Result<(), Error> {
    let mut read = |row: Row| {
        take(row.get(0)?, row.get(1)?);
        Ok::<_, Error>(())
    };
    let conditions = match among {
        // The sum keeps a planner from going through the index.
        Some(indexes) => {
            super::in_chunks(indexes).into_iter().map(|chunk| sql!("joins + 0 IS NOT NULL").then(chunk)).collect()
        }
        None => vec![sql!("joins IS NOT NULL")],
    };
    for condition in conditions {
        sql!("SELECT idx, joins FROM records WHERE log = ?", log).and(condition).each(connection, &mut read).await?;
    }
    Ok(())
}

/// Whether one of these records lost, after its log was closed, a part that a run must disclose or account for.
pub async fn has_unaccounted_parts(
    connection: &mut Connection,
    log: LogId,
    indexes: RangeInclusive<u64>,
) -> Result<bool, Error> {
    let lost_for = |reason: RemovalReason| {
        PartName::REQUIRED_IN_A_RUN.map(|part| sql!("removed LIKE ?", format!("%{part}:{reason}:{IN_SUCCESSOR}%")))
    };
    let has_lost = Sql::any([RemovalReason::Retention, RemovalReason::Erasure].into_iter().flat_map(lost_for));
    let select =
        sql!("SELECT idx FROM records WHERE log = ? AND idx >= ? AND idx <= ?", log, *indexes.start(), *indexes.end());
    select.and(has_lost).then(sql!(" LIMIT 1")).exists(connection).await
}

/// The records outside a period that its figures turn on. One can be listed more than once.
pub async fn background(connection: &mut Connection, log: LogId, period: Period) -> Result<Vec<u64>, Error> {
    let from = period.from.unwrap_or(Timestamp::MIN);
    let to = period.to.map_or(i64::MAX, Timestamp::micros);
    let mut queries = vec![
        sql!("SELECT idx FROM cases WHERE log = ? AND kind IN ('declaration', 'policy')", log),
        // Holds, and the steps that were taken on them.
        sql!(
            "SELECT idx FROM records WHERE log = ? AND recorded + 0 < ?
             AND idx IN (SELECT idx FROM cases WHERE log = ? AND kind = 'hold')",
            log,
            to,
            log
        ),
        sql!(
            "SELECT idx FROM records WHERE log = ? AND recorded + 0 < ? AND kind = 'hold'
             AND cause IN (SELECT idx FROM cases WHERE log = ? AND kind = 'hold')",
            log,
            to,
            log
        ),
    ];
    if period != Period::ALL {
        // The first report of each action or message in the period.
        queries.push(sql!(
            "SELECT first.idx FROM records AS later
             JOIN records AS first ON first.log = later.log AND first.idx = later.joins
             WHERE later.log = ? AND later.occurred >= ? AND later.occurred < ?
             AND NOT (first.occurred + 0 >= ? AND first.occurred + 0 < ?)",
            log,
            from,
            to,
            from,
            to
        ));
        // The reports that joined one of those from outside the period.
        queries.push(sql!(
            "SELECT later.idx FROM records AS one
             JOIN records AS later ON later.log = one.log AND later.joins = COALESCE(one.joins, one.idx)
             WHERE one.log = ? AND one.occurred >= ? AND one.occurred < ?
             AND NOT (later.occurred + 0 >= ? AND later.occurred + 0 < ?)",
            log,
            from,
            to,
            from,
            to
        ));
        // What came of a grant, a finding or a match.
        queries.push(sql!(
            "SELECT effect.idx FROM records AS cause
             JOIN records AS effect ON effect.log = cause.log AND effect.cause = cause.idx
             WHERE cause.log = ? AND cause.occurred >= ? AND cause.occurred < ?
             AND NOT (effect.occurred + 0 >= ? AND effect.occurred + 0 < ?)
             AND (effect.kind IN ('grant', 'finding_review') OR cause.kind = 'match')",
            log,
            from,
            to,
            from,
            to
        ));
        // The rest of each use of a biometric system.
        queries.push(sql!(
            "SELECT idx FROM records WHERE log = ? AND kind IN ('use_start', 'use_end', 'reference_database')
             AND session IN (SELECT session FROM records
                             WHERE log = ? AND occurred >= ? AND occurred < ? AND kind IN ('use_start', 'match'))",
            log,
            log,
            from,
            to
        ));
    }
    let mut indexes = Vec::new();
    for query in queries {
        indexes.extend(query.column::<u64>(connection).await?);
    }
    Ok(indexes)
}
