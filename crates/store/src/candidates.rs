//! The parts that only may be an erased person's, in the table `erasure_candidates`, under the record of the request.

use std::ops::Range;

use whosent_evidence::PartName;

use crate::{
    AccountId, Connection, Error, LogId, Transaction,
    logs::with_predecessors,
    row::Row,
    statement::{Sql, sql},
};

pub struct CandidatePart {
    pub index: u64,
    pub part: PartName,
    /// Where a name stands in its text. With `None`, it names nobody and is in a session of theirs.
    pub place: Option<Range<usize>>,
}

/// The candidates of one request in one log.
#[derive(Debug, PartialEq)]
pub struct WaitingCandidates {
    pub log: String,
    pub request: u64,
    pub records: u64,
}

/// In an open log and its predecessors.
pub async fn waiting(connection: &mut Connection, log: LogId) -> Result<Vec<WaitingCandidates>, Error> {
    let select = sql!(
        "SELECT name, request, COUNT(DISTINCT idx) FROM erasure_candidates JOIN logs ON logs.id = log WHERE log IN "
    );
    let read = |row: &Row| Ok(WaitingCandidates { log: row.get(0)?, request: row.get(1)?, records: row.get(2)? });
    select.then(with_predecessors(log)).then(sql!(" GROUP BY 1, 2 ORDER BY 1, 2")).all(connection, read).await
}

pub async fn first_records(
    connection: &mut Connection,
    log: LogId,
    request: u64,
    limit: u64,
) -> Result<Vec<u64>, Error> {
    let select = sql!("SELECT DISTINCT idx FROM erasure_candidates").then(of_request(log, request));
    select.then(sql!(" ORDER BY idx LIMIT ?", limit)).column(connection).await
}

/// Those that this account was the last to read.
pub async fn read_by(
    connection: &mut Connection,
    log: LogId,
    request: u64,
    account: AccountId,
) -> Result<Vec<CandidatePart>, Error> {
    let select = sql!("SELECT * FROM erasure_candidates").then(of_request(log, request));
    select.then(sql!(" AND read_by = ?", account)).all(connection, from_row).await
}

/// Returns the candidates in those records.
pub async fn mark_read(
    transaction: &mut Transaction,
    log: LogId,
    request: u64,
    indexes: &[u64],
    account: AccountId,
) -> Result<Vec<CandidatePart>, Error> {
    let update = sql!("UPDATE erasure_candidates SET read_by = ?", account).then(of_request(log, request));
    update.then(among(indexes)).then(sql!(" RETURNING *")).all(transaction, from_row).await
}

pub async fn insert(
    transaction: &mut Transaction,
    log: LogId,
    request: u64,
    candidates: &[CandidatePart],
) -> Result<(), Error> {
    let row = |CandidatePart { index, part, place }: &CandidatePart| {
        let (first, end) = place.as_ref().map(|place| (place.start as u64, place.end as u64)).unzip();
        sql!("(?, ?, ?, ?, ?, ?, NULL)", log, request, *index, part.as_str(), first, end)
    };
    let rows = candidates.iter().map(row).collect();
    sql!("INSERT INTO erasure_candidates").insert(rows, " ON CONFLICT DO NOTHING", transaction).await.map(drop)
}

pub async fn delete_decided(
    transaction: &mut Transaction,
    log: LogId,
    request: u64,
    indexes: &[u64],
) -> Result<(), Error> {
    sql!("DELETE FROM erasure_candidates")
        .then(of_request(log, request))
        .then(among(indexes))
        .execute(transaction)
        .await
}

/// For parts that are gone, whichever request listed them.
pub async fn delete_removed(
    transaction: &mut Transaction,
    log: LogId,
    indexes: &[u64],
    parts: &[PartName],
) -> Result<(), Error> {
    let delete = sql!("DELETE FROM erasure_candidates WHERE log = ?", log).then(among(indexes));
    delete
        .then(sql!(" AND part IN "))
        .then(Sql::list(parts.iter().map(|part| part.as_str())))
        .execute(transaction)
        .await
}

fn of_request(log: LogId, request: u64) -> Sql {
    sql!(" WHERE log = ? AND request = ?", log, request)
}

fn among(indexes: &[u64]) -> Sql {
    sql!(" AND idx IN ").then(Sql::list(indexes.iter().copied()))
}

fn from_row(row: &Row) -> Result<CandidatePart, Error> {
    let byte =
        |column: &str| row.get::<Option<i64>>(column).map(|byte| byte.and_then(|byte| usize::try_from(byte).ok()));
    Ok(CandidatePart {
        index: row.get("idx")?,
        part: row.get::<String>("part")?.parse().map_err(|_| Error::Damaged("a candidate's part is unknown".into()))?,
        place: byte("first_byte")?.zip(byte("end_byte")?).map(|(first, end)| first..end),
    })
}
