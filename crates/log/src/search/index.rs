//! Keeps the search index in step with the logs. A record that it lacks is read, so a late index only costs time.

use std::{collections::BTreeMap, ops::Range, time::Instant};

use whosent_store::{
    self as store, Connection, Head, LogId, Transaction,
    records::{self, Signed, Stored},
    search::Among,
    search_index, system_of,
};

use super::{Passages, Words, codes::Coder};
use crate::{Error, Keys, Ledger, heads};

const ADDED_PER_COMMIT: u64 = 256;
/// SQLite takes some milliseconds to clear one record out of its index.
const REPLACED_PER_COMMIT: u64 = 16;

/// All of the log's records that can match, and some that do not.
pub async fn candidates(ledger: &Ledger, head: &Head, words: &Words, in_free_text: bool) -> Result<Among, Error> {
    let sought = Coder::new(ledger.keys(), head.id).of_search(words, in_free_text);
    Ok(search_index::candidates(&mut ledger.connection().await?, head, &sought).await?)
}

/// Does a little of what is to be done for each log. Returns for how many records.
pub async fn build_some(ledger: &Ledger) -> Result<usize, Error> {
    let mut done = replace_some(ledger).await?;
    let marks = search_index::marks(&mut ledger.connection().await?).await?;
    for head in heads::all(ledger).await?.into_values().flatten() {
        if marks.get(&head.id).is_none_or(|&below| below < head.checkpoint.size) {
            done += add_some(ledger, &head).await?;
        }
    }
    Ok(done)
}

/// When this returns, the index holds nothing of a part that was removed.
pub async fn forget_removed(ledger: &Ledger) -> Result<(), Error> {
    while replace_some(ledger).await? > 0 {}
    Ok(())
}

/// The first of those rows that a search could miss, or find by words that it does not have.
pub(crate) async fn first_misfiled(
    snapshot: &mut Connection,
    keys: &Keys,
    log: LogId,
    indexes: Range<u64>,
    rows: &[Stored],
) -> Result<Option<u64>, Error> {
    let stored: BTreeMap<u64, Option<String>> = search_index::settled(snapshot, log, indexes).await?;
    let coder = Coder::new(keys, log);
    let differs = |row: &&Stored| {
        let Some(codes) = stored.get(&row.index) else { return false };
        // An altered part is reported as that.
        let sound = keys.record(row).filter(|record| !record.is_damaged());
        sound.is_some_and(|record| *codes != Some(coder.of_record(&Passages::of(&record))))
    };
    Ok(rows.iter().find(differs).map(|row| row.index))
}

async fn add_some(ledger: &Ledger, head: &Head) -> Result<usize, Error> {
    let (mut transaction, began) = begin(ledger, &head.name).await?;
    let start = search_index::mark(&mut transaction, head.id).await?;
    let end = head.checkpoint.size.clamp(start, start + ADDED_PER_COMMIT);
    let rows = coded(ledger, &mut transaction, head.id, start..end).await?;
    let added = rows.len();
    search_index::extend(&mut transaction, head.id, rows, end).await?;
    transaction.commit().await?;
    store::make_way(began).await;
    Ok(added)
}

async fn replace_some(ledger: &Ledger) -> Result<usize, Error> {
    let Some((log, name)) = search_index::log_with_backlog(&mut ledger.connection().await?).await? else {
        return Ok(0);
    };
    let (mut transaction, began) = begin(ledger, &name).await?;
    let indexes = search_index::backlog(&mut transaction, log, REPLACED_PER_COMMIT).await?;
    let rows = coded(ledger, &mut transaction, log, indexes.clone()).await?;
    search_index::replace(&mut transaction, log, &indexes, rows).await?;
    transaction.commit().await?;
    store::make_way(began).await;
    // If another process has just done these, another log may still have some.
    Ok(indexes.len().max(1))
}

/// Under the lock that a removal takes, so that no part goes between the reading of a record and its indexing.
async fn begin(ledger: &Ledger, log: &str) -> Result<(Transaction, Instant), Error> {
    let mut transaction = ledger.transaction().await?;
    store::logs::lock(&mut transaction, system_of(log)).await?;
    Ok((transaction, Instant::now()))
}

async fn coded(
    ledger: &Ledger,
    transaction: &mut Transaction,
    log: LogId,
    indexes: impl IntoIterator<Item = u64>,
) -> Result<Vec<(u64, String)>, Error> {
    let coder = Coder::new(ledger.keys(), log);
    let record = |row: &Signed| ledger.keys().record(row);
    let codes = |row: &Signed| record(row).map(|record| coder.of_record(&Passages::of(&record))).unwrap_or_default();
    Ok(records::signed_at(transaction, log, indexes).await?.iter().map(|row| (row.index, codes(row))).collect())
}
