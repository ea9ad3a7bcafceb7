//! The `logs` table.

use std::{collections::BTreeMap, ops::Range};

use whosent_evidence::{Checkpoint, Hash, SignedCheckpoint, Timestamp};

use crate::{
    Connection, Error, LogId, Transaction,
    connection::Driver,
    engine::postgres,
    row::Row,
    statement::{Sql, sql},
};

/// A closed log's name is its system's, this, and its number.
const CLOSED: char = '~';

/// A log as it stood when it was read.
#[derive(Clone, Debug)]
pub struct Head {
    pub name: String,
    pub title: String,
    /// The log's first verifier key.
    pub key: String,
    /// The newest checkpoint, as a signed note.
    pub note: String,
    /// What that note says.
    pub checkpoint: Checkpoint,
    pub last_recorded: Timestamp,
    pub id: LogId,
    pub frontier: Vec<u8>,
    pub last_leaf: Hash,
    /// How many of its records are in the tallies.
    pub counted: u64,
    /// Of a closed log: its system's open one.
    pub successor: Option<LogId>,
    pub predecessors: u64,
}

/// A log that has no record yet.
pub struct NewLog<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub key: String,
    /// The signed checkpoint of the empty tree.
    pub note: String,
    pub predecessors: u64,
}

/// Tells a server whether what it keeps in memory of a system is current.
#[derive(Clone, Copy)]
pub struct Versions {
    pub log: LogId,
    pub rules: u64,
    /// The size of the log when it last gained a name.
    pub names: u64,
    /// How often it has lost names.
    pub forgettings: u64,
}

impl Head {
    /// A log that lost records is never written again, since that would fork it.
    pub fn is_closed(&self) -> bool {
        self.successor.is_some()
    }

    /// The id of its system's open log, whose policy and holds also govern the closed ones.
    pub fn open_log(&self) -> LogId {
        self.successor.unwrap_or(self.id)
    }

    /// The name that it gets when it is closed.
    pub fn closed_name(&self) -> String {
        format!("{}{CLOSED}{}", system_of(&self.name), self.predecessors + 1)
    }

    fn from_row(row: &Row) -> Result<Self, Error> {
        let name: String = row.get("name")?;
        let note: String = row.get("checkpoint")?;
        let signed: SignedCheckpoint = note.parse().map_err(|error| Error::unsound_head(&name, error))?;
        Ok(Self {
            id: row.get("id")?,
            title: row.get("title")?,
            key: row.get("first_key")?,
            checkpoint: signed.claimed().clone(),
            frontier: row.get("frontier")?,
            last_leaf: row.hash("last_leaf")?.ok_or_else(|| Error::unsound_head(&name, "no last leaf"))?,
            last_recorded: row.get("last_recorded")?,
            counted: row.get("counted")?,
            successor: row.get("successor")?,
            predecessors: row.get("predecessors")?,
            name,
            note,
        })
    }
}

/// The name of the system whose open or closed log has that name. It is also the open log's name.
pub fn system_of(log: &str) -> &str {
    log.split_once(CLOSED).map_or(log, |(system, _)| system)
}

pub async fn named(connection: &mut Connection, name: &str) -> Result<Head, Error> {
    let head = sql!("SELECT * FROM logs WHERE name = ?", name).first(connection, Head::from_row).await?;
    head.ok_or_else(|| Error::NoSuchLog(name.into()))
}

/// Nobody else can append to the log until the transaction ends.
pub async fn lock(transaction: &mut Transaction, name: &str) -> Result<Head, Error> {
    let select = sql!("SELECT * FROM logs WHERE name = ?", name).then(sql!(transaction.engine().dialect().lock_rows));
    select.first(transaction, Head::from_row).await?.ok_or_else(|| Error::NoSuchLog(name.into()))
}

pub async fn id_of(connection: &mut Connection, name: &str) -> Result<Option<LogId>, Error> {
    sql!("SELECT id FROM logs WHERE name = ?", name).optional(connection).await
}

/// By name. A damaged head is an error of its own, so that it concerns only those who may know of that log.
pub async fn all(connection: &mut Connection) -> Result<BTreeMap<String, Result<Head, Error>>, Error> {
    let rows = sql!("SELECT * FROM logs").rows(connection).await?;
    rows.iter().map(|row| Ok((row.get("name")?, Head::from_row(row)))).collect()
}

/// As [`all`], without the closed ones.
pub async fn all_open(connection: &mut Connection) -> Result<BTreeMap<String, Result<Head, Error>>, Error> {
    let mut heads = all(connection).await?;
    heads.retain(|name, _| system_of(name) == name);
    Ok(heads)
}

/// Every log of that log's system, the open one first.
pub async fn of_system(connection: &mut Connection, head: &Head) -> Result<Vec<Head>, Error> {
    let select = sql!("SELECT * FROM logs WHERE id IN ").then(with_predecessors(head.open_log()));
    select.then(sql!(" ORDER BY id DESC")).all(connection, Head::from_row).await
}

/// As [`Head::open_log`], as it is now.
pub async fn open_log_of(connection: &mut Connection, log: LogId) -> Result<LogId, Error> {
    sql!("SELECT COALESCE(successor, id) FROM logs WHERE id = ?", log).value(connection).await
}

/// When the newest record of any log was written.
pub async fn last_recorded(connection: &mut Connection) -> Result<Timestamp, Error> {
    sql!("SELECT MAX(last_recorded) FROM logs").value(connection).await
}

/// Returns false if the name is taken.
pub async fn insert(transaction: &mut Transaction, log: NewLog<'_>) -> Result<bool, Error> {
    let insert = sql!(
        "INSERT INTO logs (name, title, first_key, checkpoint, frontier, last_leaf, last_recorded, predecessors)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        log.name,
        log.title,
        log.key,
        log.note,
        Vec::new(),
        Hash::ZERO,
        Timestamp::MIN,
        log.predecessors,
    );
    Ok(insert.run(transaction).await? == 1)
}

/// Stores what an append has changed. If it brought names, `named_after` is the log's size before it, which tells every
/// server that there are names to load.
pub async fn save(transaction: &mut Transaction, head: &Head, named_after: Option<u64>) -> Result<(), Error> {
    let update = sql!(
        "UPDATE logs SET checkpoint = ?, frontier = ?, last_leaf = ?, last_recorded = ?, counted = ?,
         names_changed = COALESCE(? + 1, names_changed) WHERE id = ?",
        head.note.as_str(),
        head.frontier.clone(),
        head.last_leaf,
        head.last_recorded,
        head.counted,
        named_after,
        head.id,
    );
    update.execute(transaction).await
}

pub async fn rename(transaction: &mut Transaction, log: LogId, name: &str, title: &str) -> Result<(), Error> {
    sql!("UPDATE logs SET name = ?, title = ? WHERE id = ?", name, title, log).execute(transaction).await
}

/// Closes a log, and gives its ingest keys and roles to its successor.
pub async fn close(transaction: &mut Transaction, old: LogId, successor: LogId) -> Result<(), Error> {
    sql!("UPDATE logs SET successor = ? WHERE id = ? OR successor = ?", successor, old, old).run(transaction).await?;
    sql!("UPDATE sources SET log = ? WHERE log = ?", successor, old).run(transaction).await?;
    sql!("UPDATE roles SET log = ? WHERE log = ?", successor, old).run(transaction).await?;
    sql!("DELETE FROM notices WHERE log = ?", old).execute(transaction).await
}

pub async fn versions(connection: &mut Connection, system: &str) -> Result<Versions, Error> {
    let select = sql!("SELECT id, redaction_version, names_changed, names_version FROM logs WHERE name = ?", system);
    let read =
        |row: &Row| Ok(Versions { log: row.get(0)?, rules: row.get(1)?, names: row.get(2)?, forgettings: row.get(3)? });
    select.first(connection, read).await?.ok_or_else(|| Error::NoSuchLog(system.into()))
}

/// Has every server load the policy of that open log anew.
pub async fn note_new_rules(transaction: &mut Transaction, log: LogId) -> Result<(), Error> {
    sql!("UPDATE logs SET redaction_version = redaction_version + 1 WHERE id = ?", log).execute(transaction).await
}

/// Has every server load all names of that log's system anew.
pub async fn note_forgotten_names(transaction: &mut Transaction, head: &Head) -> Result<(), Error> {
    sql!("UPDATE logs SET names_version = names_version + 1 WHERE id = ?", head.open_log()).execute(transaction).await
}

/// A list of the ids of an open log and its predecessors.
pub(crate) fn with_predecessors(log: LogId) -> Sql {
    sql!("(SELECT id FROM logs WHERE id = ? OR successor = ?)", log, log)
}

/// Call it when a log has grown from one of these sizes to the other.
pub async fn note_growth(transaction: &mut Transaction, sizes: Range<u64>) -> Result<(), Error> {
    match transaction.driver() {
        Driver::Postgres(connection) => postgres::note_growth(connection, sizes).await,
        Driver::Sqlite(_) => Ok(()),
    }
}
