//! The directory of affected persons: who each pseudonym stands for (`affected_persons`), the keyed hashes that find
//! them (`affected_keys`), and the records that are about them (`affected_records`).

use std::{collections::BTreeSet, ops::Range};

use whosent_evidence::{Hash, Timestamp};

use crate::{
    Connection, Error, Head, LogId, Transaction,
    logs::with_predecessors,
    names::each_in_steps,
    row::Row,
    statement::{Sql, sql},
};

const ROWS_PER_STATEMENT: usize = 200;

pub enum Which<'a> {
    /// Those whom one of these keyed hashes finds.
    Keys(&'a [Hash]),
    Pseudonyms(&'a BTreeSet<String>),
    /// Those of an open log and its predecessors.
    OfSystem(LogId),
    /// Those whom that log's records up to that time are about.
    Until(LogId, Timestamp),
}

pub struct SealedPerson {
    pub pseudonym: String,
    pub sealed: Vec<u8>,
    /// The keyed hashes of their subject and addresses.
    pub keys: Vec<Hash>,
}

/// That a record is about a person.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub index: u64,
    pub pseudonym: String,
    /// The first record of the record's group.
    pub group: u64,
}

/// Gives `take` each person's pseudonym and encrypted entry.
pub async fn each<E: From<Error>>(
    connection: &mut Connection,
    which: Which<'_>,
    mut take: impl FnMut(&str, &[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let with_keys = |keys: &[Hash]| {
        let keyed = sql!("(SELECT pseudonym FROM affected_keys WHERE key IN ").then(Sql::list(keys.iter().copied()));
        sql!(" WHERE pseudonym IN ").then(keyed).then(sql!(")"))
    };
    let mut read = |row: Row| take(&row.get::<String>(0)?, &row.get::<Vec<u8>>(1)?);
    let conditions: Vec<Sql> = match which {
        Which::Keys(keys) => keys.chunks(ROWS_PER_STATEMENT).map(with_keys).collect(),
        Which::Pseudonyms(pseudonyms) => in_chunks(pseudonyms),
        Which::OfSystem(log) => {
            return each_in_steps(connection, ["pseudonym, sealed", "affected_persons"], log, read).await;
        }
        Which::Until(log, time) => vec![sql!(
            " WHERE pseudonym IN (SELECT pseudonym FROM affected_records WHERE log = ?
             AND idx IN (SELECT idx FROM records WHERE log = ? AND occurred <= ?))",
            log,
            log,
            time
        )],
    };
    for condition in conditions {
        sql!("SELECT pseudonym, sealed FROM affected_persons").then(condition).each(connection, &mut read).await?;
    }
    Ok(())
}

/// Whether a record of that log's system is about that person.
pub async fn is_on_record(connection: &mut Connection, head: &Head, pseudonym: &str) -> Result<bool, Error> {
    let select = sql!("SELECT 1 FROM affected_records WHERE pseudonym = ? AND log IN ", pseudonym);
    select.then(with_predecessors(head.open_log())).then(sql!(" LIMIT 1")).exists(connection).await
}

/// Whether a record of that log's system is about anyone.
pub async fn has_any(connection: &mut Connection, head: &Head) -> Result<bool, Error> {
    let select = sql!("SELECT 1 FROM affected_records WHERE log IN ").then(with_predecessors(head.open_log()));
    select.then(sql!(" LIMIT 1")).exists(connection).await
}

pub async fn links(connection: &mut Connection, log: LogId, indexes: Range<u64>) -> Result<BTreeSet<Link>, Error> {
    let select =
        sql!("SELECT * FROM affected_records WHERE log = ? AND idx >= ? AND idx < ?", log, indexes.start, indexes.end);
    let read =
        |row: &Row| Ok(Link { index: row.get("idx")?, pseudonym: row.get("pseudonym")?, group: row.get("head")? });
    select.all(connection, read).await.map(BTreeSet::from_iter)
}

/// `head` is the system's open log, and is locked.
pub async fn save(transaction: &mut Transaction, head: &Head, persons: Vec<SealedPerson>) -> Result<(), Error> {
    let mut rows = Vec::new();
    let mut key_rows = Vec::new();
    for SealedPerson { pseudonym, sealed, keys } in persons {
        key_rows.extend(keys.into_iter().map(|key| sql!("(?, ?)", key, pseudonym.as_str())));
        rows.push(sql!("(?, ?, ?, ?)", pseudonym, head.id, head.checkpoint.size, sealed));
    }
    let or_replace =
        " ON CONFLICT (pseudonym) DO UPDATE SET log = excluded.log, since = excluded.since, sealed = excluded.sealed";
    sql!("INSERT INTO affected_persons").insert(rows, or_replace, transaction).await?;
    sql!("INSERT INTO affected_keys").insert(key_rows, " ON CONFLICT DO NOTHING", transaction).await.map(drop)
}

pub async fn link(transaction: &mut Transaction, log: LogId, links: Vec<Link>) -> Result<(), Error> {
    let rows =
        links.into_iter().map(|link| sql!("(?, ?, ?, ?)", log, link.index, link.pseudonym, link.group)).collect();
    sql!("INSERT INTO affected_records").insert(rows, "", transaction).await.map(drop)
}

/// For records that lose their `about` part. Whoever no record is about any more leaves the directory.
pub async fn unlink(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    let delete =
        sql!("DELETE FROM affected_records WHERE log = ? AND idx IN ", log).then(Sql::list(indexes.iter().copied()));
    let pseudonyms = BTreeSet::from_iter(delete.then(sql!(" RETURNING pseudonym")).column(transaction).await?);
    let unless_linked =
        " AND NOT EXISTS (SELECT 1 FROM affected_records AS linked WHERE linked.pseudonym = gone.pseudonym)";
    delete_where(transaction, &pseudonyms, unless_linked).await
}

/// A record that is about others too keeps these pseudonyms, which then stand for nobody.
pub async fn delete(transaction: &mut Transaction, pseudonyms: &BTreeSet<String>) -> Result<(), Error> {
    delete_where(transaction, pseudonyms, "").await
}

async fn delete_where(
    transaction: &mut Transaction,
    pseudonyms: &BTreeSet<String>,
    condition: &'static str,
) -> Result<(), Error> {
    for these in in_chunks(pseudonyms) {
        for delete in ["DELETE FROM affected_keys AS gone", "DELETE FROM affected_persons AS gone"] {
            sql!(delete).then(these.clone()).then(sql!(condition)).run(transaction).await?;
        }
    }
    Ok(())
}

fn in_chunks(pseudonyms: &BTreeSet<String>) -> Vec<Sql> {
    let all = Vec::from_iter(pseudonyms.iter().map(String::as_str));
    all.chunks(ROWS_PER_STATEMENT)
        .map(|chunk| sql!(" WHERE pseudonym IN ").then(Sql::list(chunk.iter().copied())))
        .collect()
}
