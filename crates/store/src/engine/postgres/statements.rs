//! Runs statements on PostgreSQL.

use std::fmt::Write;

use futures::{Stream, TryStreamExt};
use sqlx::{AssertSqlSafe, PgConnection, Postgres, postgres::PgArguments};

use crate::{
    Error,
    row::Row,
    statement::{Sql, Value},
};

type Query = sqlx::query::Query<'static, Postgres, PgArguments>;

/// The values that many rows have in one place.
enum Column {
    Integers(Vec<Option<i64>>),
    Texts(Vec<Option<String>>),
    Bytes(Vec<Option<Vec<u8>>>),
}

/// Returns how many rows changed.
pub(crate) async fn run(connection: &mut PgConnection, sql: Sql) -> Result<u64, Error> {
    Ok(query(sql).execute(connection).await?.rows_affected())
}

pub(crate) fn stream(connection: &mut PgConnection, sql: Sql) -> impl Stream<Item = Result<Row, Error>> {
    query(sql).fetch(connection).map_ok(Row::Postgres).err_into()
}

/// `rows` have one text. They go as an array for each column, so that one prepared statement serves any number.
pub(crate) async fn insert(
    connection: &mut PgConnection,
    start: &str,
    rows: Vec<Sql>,
    ending: &str,
) -> Result<u64, Error> {
    let Some(first) = rows.first() else { return Ok(0) };
    let list = |prefix: &str| numbered(&vec!["?"; first.values.len()].join(", "), prefix);
    let row = numbered(first.text.strip_prefix('(').and_then(|row| row.strip_suffix(')')).unwrap_or_default(), "c");
    let text = format!("{start} SELECT {row} FROM UNNEST({}) AS given ({}){ending}", list("$"), list("c"));
    let mut columns: Vec<Column> = first.values.iter().map(Column::for_type_of).collect();
    for row in rows {
        columns.iter_mut().zip(row.values).try_for_each(|(column, value)| column.push(value))?;
    }
    let query = columns.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, column| match column {
        Column::Integers(values) => query.bind(values),
        Column::Texts(values) => query.bind(values),
        Column::Bytes(values) => query.bind(values),
    });
    Ok(query.execute(connection).await?.rows_affected())
}

fn query(sql: Sql) -> Query {
    sql.values.into_iter().fold(sqlx::query(AssertSqlSafe(numbered(&sql.text, "$"))), |query, value| match value {
        Value::Integer(value) => query.bind(value),
        Value::Text(value) => query.bind(value),
        Value::Bytes(value) => query.bind(value),
    })
}

/// Writes `prefix` and a number in the place of each `?`.
fn numbered(text: &str, prefix: &str) -> String {
    let mut numbered = String::new();
    for (number, piece) in text.split('?').enumerate() {
        let _ = if number == 0 { numbered.write_str(piece) } else { write!(numbered, "{prefix}{number}{piece}") };
    }
    numbered
}

impl Column {
    fn for_type_of(value: &Value) -> Self {
        match value {
            Value::Integer(_) => Self::Integers(Vec::new()),
            Value::Text(_) => Self::Texts(Vec::new()),
            Value::Bytes(_) => Self::Bytes(Vec::new()),
        }
    }

    fn push(&mut self, value: Value) -> Result<(), sqlx::Error> {
        match (self, value) {
            (Self::Integers(all), Value::Integer(value)) => all.push(value),
            (Self::Texts(all), Value::Text(value)) => all.push(value),
            (Self::Bytes(all), Value::Bytes(value)) => all.push(value),
            _ => return Err(sqlx::Error::InvalidArgument("a column's values differ in their types".into())),
        }
        Ok(())
    }
}
