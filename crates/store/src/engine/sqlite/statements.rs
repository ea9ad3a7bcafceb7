//! Runs statements on SQLite. Each is prepared once for each connection.

use futures::{Stream, StreamExt, stream};
use rusqlite::{CachedStatement, Connection, ToSql, params_from_iter, types::ToSqlOutput};
use tokio::sync::mpsc;

use super::{Lease, SqliteRow};
use crate::{
    Error,
    row::Row,
    statement::{Sql, Value},
};

/// A long answer comes in batches, each of which ends at one of these limits.
const ROWS_PER_BATCH: usize = 256;
const BYTES_PER_BATCH: usize = 1 << 20;

/// Returns how many rows changed.
pub(crate) async fn run(lease: &Lease, sql: Sql) -> Result<u64, Error> {
    lease.call(move |connection| change(connection, &mut connection.prepare_cached(&sql.text)?, &sql.values)).await
}

/// `rows` have one text. A statement for each is quicker here than a long one, which must be prepared for its length.
pub(crate) async fn insert(lease: &Lease, start: &str, rows: Vec<Sql>, ending: &str) -> Result<u64, Error> {
    let Some(first) = rows.first() else { return Ok(0) };
    let text = format!("{start} VALUES {}{ending}", first.text);
    run_for_each(lease, text, rows.into_iter().map(|row| row.values).collect()).await
}

pub(crate) async fn load(lease: &Lease, table: &str, rows: Vec<Vec<Value>>) -> Result<(), Error> {
    let Some(first) = rows.first() else { return Ok(()) };
    // With `OR FAIL`, SQLite keeps no journal of each statement.
    let text = format!("INSERT OR FAIL INTO {table} VALUES ({})", vec!["?"; first.len()].join(", "));
    run_for_each(lease, text, rows).await.map(drop)
}

pub(crate) async fn rows(lease: &Lease, sql: Sql) -> Result<Vec<Row>, Error> {
    let read_all = move |connection: &Connection| {
        let mut all = Vec::new();
        read(connection, &sql, |row| {
            all.push(Row::Sqlite(row));
            true
        })?;
        Ok(all)
    };
    lease.query(read_all).await
}

/// The statement stops when the stream is dropped.
pub(crate) fn stream(lease: &Lease, sql: Sql) -> impl Stream<Item = Result<Row, Error>> + use<> {
    let (sender, mut batches) = mpsc::channel(1);
    let reading = lease.spawn(move |connection| {
        let mut batch = Vec::new();
        let mut bytes = 0;
        read(connection, &sql, |row| {
            bytes += row.size();
            batch.push(Row::Sqlite(row));
            if batch.len() < ROWS_PER_BATCH && bytes < BYTES_PER_BATCH {
                return true;
            }
            bytes = 0;
            sender.blocking_send(std::mem::take(&mut batch)).is_ok()
        })?;
        Ok(batch)
    });
    let full = stream::poll_fn(move |context| batches.poll_recv(context)).map(Ok);
    full.chain(stream::once(async { reading.await? })).flat_map(|batch: Result<Vec<Row>, Error>| {
        let failure = batch.as_ref().err().cloned();
        stream::iter(batch.into_iter().flatten().map(Ok).chain(failure.map(Err)))
    })
}

/// Returns how many rows changed in all.
async fn run_for_each(lease: &Lease, text: String, rows: Vec<Vec<Value>>) -> Result<u64, Error> {
    let run_each = move |connection: &Connection| {
        let mut statement = connection.prepare_cached(&text)?;
        rows.into_iter().map(|row| change(connection, &mut statement, &row)).sum()
    };
    lease.call(run_each).await
}

fn change(connection: &Connection, statement: &mut CachedStatement<'_>, values: &[Value]) -> rusqlite::Result<u64> {
    let mut rows = statement.query(params_from_iter(values))?;
    while rows.next()?.is_some() {}
    Ok(connection.changes())
}

/// Goes on while `take` returns true.
fn read(connection: &Connection, sql: &Sql, mut take: impl FnMut(SqliteRow) -> bool) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(&sql.text)?;
    let mut rows = statement.query(params_from_iter(&sql.values))?;
    let mut names = None;
    while let Some(row) = rows.next()?
        && take(SqliteRow::copy(row, &mut names)?)
    {}
    Ok(())
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Integer(value) => value.to_sql(),
            Self::Text(value) => value.to_sql(),
            Self::Bytes(value) => value.to_sql(),
        }
    }
}
