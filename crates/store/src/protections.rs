//! What a restore must not take back, each as its line in the journal.

use std::collections::HashSet;

use strum::IntoStaticStr;
use whosent_evidence::Hash;

use crate::{Connection, Error, Transaction, statement::sql};

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Made,
    Journalled,
    /// Made while this backup was being copied, and not yet applied to it.
    Owed,
}

pub async fn count(connection: &mut Connection) -> Result<u64, Error> {
    sql!("SELECT COUNT(*) FROM protections").value(connection).await
}

pub async fn ids(connection: &mut Connection) -> Result<HashSet<Hash>, Error> {
    Ok(sql!("SELECT id FROM protections").all(connection, |row| row.hash("id")).await?.into_iter().flatten().collect())
}

/// Oldest first: those in that state, or all.
pub async fn lines(connection: &mut Connection, state: Option<State>) -> Result<Vec<String>, Error> {
    let condition = state.map_or(sql!(""), |state| sql!(" WHERE state = ?", <&str>::from(state)));
    sql!("SELECT entry FROM protections").then(condition).then(sql!(" ORDER BY number, id")).column(connection).await
}

/// One that is there already keeps its state.
pub async fn insert(
    transaction: &mut Transaction,
    id: Hash,
    number: u64,
    state: State,
    line: String,
) -> Result<(), Error> {
    let insert = sql!(
        "INSERT INTO protections VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        id,
        number,
        <&str>::from(state),
        line
    );
    insert.execute(transaction).await
}

pub async fn set_state(transaction: &mut Transaction, id: Hash, state: State) -> Result<(), Error> {
    sql!("UPDATE protections SET state = ? WHERE id = ?", <&str>::from(state), id).execute(transaction).await
}
