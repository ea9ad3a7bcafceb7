//! The engine's own full-text index, with a row of codes for each record. What a code stands for is not known here.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use crate::{
    Connection, Engine, Error, Head, LogId, Transaction,
    search::Among,
    statement::{Sql, sql},
};

/// SQLite's index knows a row by one number, which has the record's index in its lower bits.
const INDEX_BITS: u32 = 40;
const FEW_AT_LEAST: u64 = 2000;

/// Lower-case letters and digits.
#[derive(Clone, PartialEq)]
pub struct Code {
    pub text: String,
    pub is_prefix: bool,
}

/// A record has a term if it has every code of one of these lists.
pub type Term = Vec<Vec<Code>>;

/// The records that have each term, all that are not indexed yet, and perhaps a few others.
pub async fn candidates(connection: &mut Connection, head: &Head, sought: &[Term]) -> Result<Among, Error> {
    let engine = connection.engine();
    let size = head.checkpoint.size;
    let few = few_among(size);
    let below = mark(connection, head.id).await?.min(size);
    let rarer = without_common_words(connection, sought, few).await?;
    for terms in [&rarer[..], sought].into_iter().filter(|terms| !terms.is_empty()) {
        let first: Vec<u64> =
            matches(engine, head.id, terms).then(sql!(" LIMIT ?", few + 1)).column(connection).await?;
        if first.len() as u64 + (size - below) <= few {
            return Ok(Among::these(engine, first.into_iter().chain(below..size)));
        }
    }
    // The sum keeps SQLite from fetching every candidate in order to sort them.
    let is_in = sql!(if engine == Engine::Sqlite { "idx + 0 IN (" } else { "idx IN (" });
    let unindexed = sql!(" UNION ALL SELECT idx FROM records WHERE log = ? AND idx >= ?)", head.id, below);
    Ok(Among(is_in.then(matches(engine, head.id, sought)).then(unindexed)))
}

/// Every record before this one is indexed.
pub async fn mark(connection: &mut Connection, log: LogId) -> Result<u64, Error> {
    Ok(sql!("SELECT below FROM search_marks WHERE log = ?", log).optional(connection).await?.unwrap_or(0))
}

/// As [`mark`], for each log that has one.
pub async fn marks(connection: &mut Connection) -> Result<BTreeMap<LogId, u64>, Error> {
    let marks = sql!("SELECT log, below FROM search_marks").all(connection, |row| Ok((row.get(0)?, row.get(1)?)));
    marks.await.map(BTreeMap::from_iter)
}

/// `rows` are the records from the mark up to `below`, each with its codes in order and set apart by spaces.
pub async fn extend(
    transaction: &mut Transaction,
    log: LogId,
    rows: Vec<(u64, String)>,
    below: u64,
) -> Result<(), Error> {
    insert(transaction, log, rows).await?;
    let upsert = sql!("INSERT INTO search_marks VALUES (?, ?)", log, below);
    upsert.then(sql!(" ON CONFLICT (log) DO UPDATE SET below = excluded.below")).execute(transaction).await
}

/// A log with records whose codes tell of parts that are gone.
pub async fn log_with_backlog(connection: &mut Connection) -> Result<Option<(LogId, String)>, Error> {
    let select = sql!("SELECT id, name FROM logs WHERE id = (SELECT MIN(log) FROM search_backlog)");
    select.first(connection, |row| Ok((row.get(0)?, row.get(1)?))).await
}

/// The first of those records.
pub async fn backlog(connection: &mut Connection, log: LogId, limit: u64) -> Result<Vec<u64>, Error> {
    sql!("SELECT idx FROM search_backlog WHERE log = ? ORDER BY idx LIMIT ?", log, limit).column(connection).await
}

/// Takes those records off the backlog, and gives them the codes in `rows`.
pub async fn replace(
    transaction: &mut Transaction,
    log: LogId,
    indexes: &[u64],
    rows: Vec<(u64, String)>,
) -> Result<(), Error> {
    let these = sql!(" WHERE log = ? AND idx IN ", log).then(Sql::list(indexes.iter().copied()));
    let entries = match transaction.engine() {
        Engine::Sqlite => sql!(" WHERE rowid IN ").then(Sql::list(indexes.iter().map(|&index| row_id(log, index)))),
        Engine::Postgres => these.clone(),
    };
    sql!("DELETE FROM search_index").then(entries).execute(transaction).await?;
    sql!("DELETE FROM search_backlog").then(these).execute(transaction).await?;
    insert(transaction, log, rows).await
}

/// The codes of each of those records that is indexed and not in the backlog. `None` where its row is missing.
pub async fn settled(
    connection: &mut Connection,
    log: LogId,
    indexes: Range<u64>,
) -> Result<BTreeMap<u64, Option<String>>, Error> {
    let Range { start, end } = indexes.start..indexes.end.min(mark(connection, log).await?);
    let these = sql!(" WHERE log = ? AND idx >= ? AND idx < ?", log, start, end);
    let select = match connection.engine() {
        Engine::Sqlite => sql!(
            "SELECT rowid - ?, codes FROM search_index WHERE rowid >= ? AND rowid < ?",
            row_id(log, 0),
            row_id(log, start),
            row_id(log, end)
        ),
        Engine::Postgres => {
            sql!("SELECT idx, array_to_string(tsvector_to_array(codes), ' ') FROM search_index").then(these.clone())
        }
    };
    let mut rows = BTreeMap::from_iter(select.all(connection, |row| Ok((row.get::<u64>(0)?, row.get(1)?))).await?);
    let waiting =
        BTreeSet::<u64>::from_iter(sql!("SELECT idx FROM search_backlog").then(these).column(connection).await?);
    Ok((start..end).filter(|index| !waiting.contains(index)).map(|index| (index, rows.remove(&index))).collect())
}

/// For records that have lost a part. To take their codes out at once would hold other writers up.
pub(crate) async fn note_removal(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    let below = mark(transaction, log).await?;
    let rows = indexes.iter().filter(|&&index| index < below).map(|&index| sql!("(?, ?)", log, index)).collect();
    sql!("INSERT INTO search_backlog").insert(rows, " ON CONFLICT DO NOTHING", transaction).await.map(drop)
}

async fn insert(transaction: &mut Transaction, log: LogId, rows: Vec<(u64, String)>) -> Result<(), Error> {
    let engine = transaction.engine();
    let row = |(index, codes): (u64, String)| match engine {
        Engine::Sqlite => sql!("(?, ?)", row_id(log, index), codes),
        Engine::Postgres => sql!("(?, ?, array_to_tsvector(string_to_array(?, ' ')))", log, index, codes),
    };
    let columns = sql!(if engine == Engine::Sqlite { " (rowid, codes)" } else { "" });
    let insert = sql!("INSERT INTO search_index").then(columns);
    insert.insert(rows.into_iter().map(row).collect(), "", transaction).await.map(drop)
}

/// Up to so many candidates are fetched and sorted. Past that, it is quicker to go through the log in order until a page
/// is full. The first takes longer with more candidates, and the second with fewer, so they meet near the square root.
fn few_among(records: u64) -> u64 {
    FEW_AT_LEAST.max(2 * records.isqrt())
}

/// The rest of the terms, if some words that may go on are in more than a few records. Otherwise none.
///
/// SQLite reads all the records of a word that may go on, however few the other words leave. It reads a whole word only
/// as far as is needed, so it is quick to ask whether that is common.
async fn without_common_words(connection: &mut Connection, sought: &[Term], few: u64) -> Result<Vec<Term>, Error> {
    if connection.engine() != Engine::Sqlite {
        return Ok(Vec::new());
    }
    let mut rarer = sought.to_vec();
    for codes in rarer.iter_mut().flatten() {
        let Some(last) = codes.last().filter(|code| code.is_prefix) else { continue };
        let whole = vec![vec![Code { is_prefix: false, ..last.clone() }]];
        if matches(Engine::Sqlite, 0, &[whole]).then(sql!(" LIMIT 1 OFFSET ?", few)).exists(connection).await? {
            codes.pop();
        }
    }
    // Every record has all the codes of an empty list.
    rarer.retain(|term| !term.iter().any(Vec::is_empty));
    Ok(if rarer == sought { Vec::new() } else { rarer })
}

fn matches(engine: Engine, log: LogId, sought: &[Term]) -> Sql {
    match engine {
        Engine::Sqlite => sql!(
            "SELECT rowid - ? FROM search_index WHERE search_index MATCH ?",
            row_id(log, 0),
            expression(sought, ["*", " OR ", " AND "])
        ),
        Engine::Postgres => sql!(
            "SELECT idx FROM search_index WHERE codes @@ CAST(? AS tsquery)",
            expression(sought, [":*", " | ", " & "])
        ),
    }
}

fn expression(sought: &[Term], [any_ending, or, and]: [&str; 3]) -> String {
    let word = |code: &Code| format!("{}{}", code.text, if code.is_prefix { any_ending } else { "" });
    let all = |codes: &Vec<Code>| format!("({})", Vec::from_iter(codes.iter().map(word)).join(and));
    let any = |term: &Term| format!("({})", Vec::from_iter(term.iter().map(all)).join(or));
    Vec::from_iter(sought.iter().map(any)).join(and)
}

fn row_id(log: LogId, index: u64) -> i64 {
    (log << INDEX_BITS).saturating_add_unsigned(index)
}
