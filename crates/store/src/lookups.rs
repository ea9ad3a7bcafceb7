//! Each look at a person, under a keyed hash of that person.

use whosent_evidence::{Hash, Timestamp};

use crate::{
    AccountId, Connection, Error, Head, LogId, Transaction,
    logs::with_predecessors,
    row::Row,
    statement::{Sql, sql},
};

/// What a look at one or more persons was.
pub struct Look<'a> {
    pub log: LogId,
    pub account: AccountId,
    pub purpose: &'a str,
}

pub struct LookupRow {
    pub system: String,
    pub index: u64,
    pub time: Timestamp,
    pub purpose: String,
}

/// At how many of these persons the same look was taken after that time.
pub async fn count_since(
    connection: &mut Connection,
    look: Look<'_>,
    persons: &[Hash],
    since: Timestamp,
) -> Result<u64, Error> {
    let select = sql!(
        "SELECT COUNT(DISTINCT person) FROM lookups WHERE log = ? AND account = ? AND purpose = ? AND time > ? AND person IN ",
        look.log,
        look.account,
        look.purpose,
        since
    );
    select.then(Sql::list(persons.iter().copied())).value(connection).await
}

/// Newest first. With a head, only those in that log's system.
pub async fn of_persons(
    connection: &mut Connection,
    persons: &[Hash],
    head: Option<&Head>,
    limit: u64,
) -> Result<Vec<LookupRow>, Error> {
    let select =
        sql!("SELECT DISTINCT name, idx, time, purpose FROM lookups JOIN logs ON logs.id = log WHERE person IN ")
            .then(Sql::list(persons.iter().copied()))
            .then(head.map_or(sql!(""), in_system))
            .then(sql!(" ORDER BY time DESC, idx DESC LIMIT ?", limit));
    let read =
        |row: &Row| Ok(LookupRow { system: row.get(0)?, index: row.get(1)?, time: row.get(2)?, purpose: row.get(3)? });
    select.all(connection, read).await
}

/// `index` and `time` are those of the look's record.
pub async fn insert(
    transaction: &mut Transaction,
    look: Look<'_>,
    persons: &[Hash],
    index: u64,
    time: Timestamp,
) -> Result<(), Error> {
    let row = |&person: &Hash| sql!("(?, ?, ?, ?, ?, ?)", person, look.log, index, time, look.purpose, look.account);
    sql!("INSERT INTO lookups").insert(persons.iter().map(row).collect(), "", transaction).await.map(drop)
}

/// In that log's system.
pub async fn delete(transaction: &mut Transaction, head: &Head, persons: &[Hash]) -> Result<(), Error> {
    let delete = sql!("DELETE FROM lookups WHERE person IN ").then(Sql::list(persons.iter().copied()));
    delete.then(in_system(head)).execute(transaction).await
}

fn in_system(head: &Head) -> Sql {
    sql!(" AND log IN ").then(with_predecessors(head.open_log()))
}
