//! The summaries that the first release stored unencrypted.

use std::ops::Range;

use crate::{Connection, Error, LogId, Transaction, statement::sql};

/// A log that may have some, with its name and the index before which they all lie.
pub async fn log_with_plain(connection: &mut Connection) -> Result<Option<(LogId, String, u64)>, Error> {
    let select = sql!("SELECT id, name, plain_below FROM logs WHERE plain_below > 0 LIMIT 1");
    select.first(connection, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))).await
}

/// `encrypted` has the new bytes for each record among `indexes` whose summary was plain.
pub async fn replace(
    transaction: &mut Transaction,
    log: LogId,
    indexes: Range<u64>,
    encrypted: Vec<(u64, Vec<u8>)>,
) -> Result<(), Error> {
    for (index, summary) in encrypted {
        sql!("UPDATE records SET summary = ? WHERE log = ? AND idx = ?", summary, log, index).run(transaction).await?;
    }
    // Another server may have got further meanwhile.
    let update =
        sql!("UPDATE logs SET plain_below = ? WHERE id = ? AND plain_below = ?", indexes.start, log, indexes.end);
    update.execute(transaction).await
}
