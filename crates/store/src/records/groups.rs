//! Keeps the search columns of an action's reports at what all of them say together.

use std::collections::{BTreeMap, BTreeSet};

use whosent_analysis::{Record, fold::fold_all};
use whosent_evidence::{Facts, Kind};

use super::{at, between};
use crate::{
    Connection, Database, Error, LogId, Transaction, logs,
    records::{Columns, Fetch, Stored},
    statement::{Sql, sql},
    tallies,
};

const GROUPS_PER_QUERY: usize = 1024;
const RECORDS_PER_STEP: u64 = 2000;

/// The records of those groups, each of which is named by its first record.
pub async fn members(connection: &mut Connection, log: LogId, groups: &BTreeSet<u64>) -> Result<BTreeSet<u64>, Error> {
    let mut members = groups.clone();
    for chunk in Vec::from_iter(groups).chunks(GROUPS_PER_QUERY) {
        let select = sql!("SELECT idx FROM records WHERE log = ? AND joins IN ", log);
        members.extend(select.then(Sql::set(chunk.iter().map(|&&group| group))).column::<u64>(connection).await?);
    }
    Ok(members)
}

/// The rows that are in a group with one of these, and are not among them.
pub async fn others(connection: &mut Connection, log: LogId, rows: &[Stored]) -> Result<Vec<Stored>, Error> {
    let groups = rows.iter().map(|row| row.group).collect();
    let mut missing = members(connection, log, &groups).await?;
    rows.iter().for_each(|row| _ = missing.remove(&row.index));
    at(connection, log, missing, Fetch::OpenParts).await
}

/// Those records, and the others that report the same: an action's reports, or else those of its result.
pub async fn alike(connection: &mut Connection, log: LogId, indexes: &BTreeSet<u64>) -> Result<Vec<u64>, Error> {
    let subject =
        |row: &Stored| Some((row.group, row.record_without_summary()?.reported_kind() == Some(Kind::ToolResult)));
    let rows = at(connection, log, indexes.iter().copied(), Fetch::OpenParts).await?;
    let subjects: BTreeSet<(u64, bool)> = rows.iter().filter_map(subject).collect();
    let mut further = others(connection, log, &rows).await?;
    // In a log from before `joins`, a group may hold another person's report.
    let is_anothers = |facts: Facts| facts.contradicts.iter().any(|member| member == "person");
    further.retain(|row| !row.record_without_summary().and_then(|record| record.facts).is_some_and(is_anothers));
    further.retain(|row| subject(row).is_some_and(|subject| subjects.contains(&subject)));
    Ok(indexes.iter().copied().chain(further.iter().map(|row| row.index)).collect())
}

/// The search columns that those records should have, by index. They are whole groups.
pub fn derive(records: Vec<Record>) -> BTreeMap<u64, Columns> {
    let mut folded = records.clone();
    fold_all(&mut folded);
    records.iter().zip(&folded).map(|(own, shown)| (own.header.index, Columns::derive(own, shown))).collect()
}

/// Derives the columns of these records and of their groups anew, as after a removal.
pub(super) async fn refold(transaction: &mut Transaction, log: LogId, indexes: &BTreeSet<u64>) -> Result<(), Error> {
    let mut rows = at(transaction, log, indexes.iter().copied(), Fetch::OpenParts).await?;
    let asked: BTreeSet<u64> = rows.iter().map(|row| row.group).collect();
    rows.extend(others(transaction, log, &rows).await?);
    // An old result can name as its cause a record that is in another group, which is not here in full.
    rows.retain(|row| asked.contains(&row.group));
    let mut due = derive(rows.iter().filter_map(|row| row.record_without_summary()).collect());
    let changed = |row: &Stored| due.remove_entry(&row.index).filter(|(_, columns)| *columns != row.columns);
    update(transaction, log, rows.iter().filter_map(changed).collect()).await
}

/// Replaces the search columns of those records.
pub async fn update(transaction: &mut Transaction, log: LogId, rows: Vec<(u64, Columns)>) -> Result<(), Error> {
    for chunk in rows.chunks(GROUPS_PER_QUERY) {
        let indexes: Vec<u64> = chunk.iter().map(|&(index, _)| index).collect();
        let updates = chunk.iter().map(|(index, columns)| columns.update(log, *index)).collect();
        tallies::follow(transaction, log, &indexes, updates).await?;
    }
    Ok(())
}

/// Folds and counts the logs that a migration has marked. It goes on where an earlier run was cut short.
pub async fn fold_marked_logs(database: &Database) -> Result<(), Error> {
    let marked: Vec<String> =
        sql!("SELECT name FROM logs WHERE needs_folding = 1").column(&mut database.read().await?).await?;
    for name in marked {
        while fold_a_step(database, &name).await? {}
    }
    Ok(())
}

/// Returns whether there is more to do.
async fn fold_a_step(database: &Database, name: &str) -> Result<bool, Error> {
    let mut transaction = database.write().await?;
    let mut head = match logs::lock(&mut transaction, name).await {
        // The other logs must still open, and `whosent check` reports this one.
        Err(Error::Damaged(_)) => return Ok(false),
        head => head?,
    };
    let end = head.checkpoint.size.min(head.counted + RECORDS_PER_STEP);
    let rows = between(&mut transaction, head.id, head.counted..end, Fetch::OpenParts).await?;
    refold(&mut transaction, head.id, &rows.iter().map(|row| row.index).collect()).await?;
    tallies::count_up_to(&mut transaction, &mut head, end).await?;
    let has_more = end < head.checkpoint.size && !rows.is_empty();
    let save = sql!("UPDATE logs SET counted = ?, needs_folding = ? WHERE id = ?", end, has_more, head.id);
    save.run(&mut transaction).await?;
    transaction.commit().await?;
    Ok(has_more)
}
