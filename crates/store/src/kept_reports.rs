//! The encrypted PDF of each issued report, and the records that it cites (`report_citations`).

use std::collections::BTreeSet;

use crate::{
    Connection, Error, LogId, Transaction,
    statement::{Sql, sql},
};

pub async fn find(connection: &mut Connection, log: LogId, report: u64) -> Result<Option<Vec<u8>>, Error> {
    sql!("SELECT sealed FROM kept_reports WHERE log = ? AND report = ?", log, report).optional(connection).await
}

pub async fn cited_by(connection: &mut Connection, log: LogId, report: u64) -> Result<Vec<u64>, Error> {
    sql!("SELECT idx FROM report_citations WHERE log = ? AND report = ?", log, report).column(connection).await
}

pub async fn insert(
    transaction: &mut Transaction,
    log: LogId,
    report: u64,
    sealed: Vec<u8>,
    cited: &BTreeSet<u64>,
) -> Result<(), Error> {
    sql!("INSERT INTO kept_reports VALUES (?, ?, ?)", log, report, sealed).run(transaction).await?;
    let rows = cited.iter().map(|&index| sql!("(?, ?, ?)", log, index, report)).collect();
    sql!("INSERT INTO report_citations").insert(rows, "", transaction).await.map(drop)
}

/// Deletes every file that cites one of these records.
pub async fn delete_citing(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    let citing = sql!("SELECT DISTINCT report FROM report_citations WHERE log = ? AND idx IN ", log);
    for report in citing.then(Sql::list(indexes.iter().copied())).column::<u64>(transaction).await? {
        sql!("DELETE FROM report_citations WHERE log = ? AND report = ?", log, report).run(transaction).await?;
        sql!("DELETE FROM kept_reports WHERE log = ? AND report = ?", log, report).run(transaction).await?;
    }
    Ok(())
}
