//! Adds rows with `COPY`, which PostgreSQL writes a page at a time and need not plan.

use sqlx::PgConnection;

use super::statements;
use crate::{
    Error,
    statement::{Sql, Value},
};

/// The binary format's signature, its flags, and the length of its header's extension.
const START: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const END: i16 = -1;
const NULL: i32 = -1;
/// `COPY` takes one more round trip than a statement, which so few rows do not make up for.
const FEWEST_ROWS: usize = 16;

pub(crate) async fn load(connection: &mut PgConnection, table: &str, rows: Vec<Vec<Value>>) -> Result<(), Error> {
    if rows.len() < FEWEST_ROWS {
        let rows = rows.into_iter().map(Sql::list).collect();
        return statements::insert(connection, &format!("INSERT INTO {table}"), rows, "").await.map(drop);
    }
    let bytes = encoded(rows).map_err(|_| sqlx::Error::InvalidArgument("a row is too large".into()))?;
    let mut copy = connection.copy_in_raw(&format!("COPY {table} FROM STDIN (FORMAT binary)")).await?;
    copy.send(bytes).await?;
    Ok(copy.finish().await.map(drop)?)
}

fn encoded(rows: Vec<Vec<Value>>) -> Result<Vec<u8>, std::num::TryFromIntError> {
    let mut bytes = START.to_vec();
    for row in rows {
        bytes.extend(i16::try_from(row.len())?.to_be_bytes());
        for value in &row {
            let field: &[u8] = match value {
                Value::Integer(Some(number)) => &number.to_be_bytes(),
                Value::Text(Some(text)) => text.as_bytes(),
                Value::Bytes(Some(bytes)) => bytes,
                Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => {
                    bytes.extend(NULL.to_be_bytes());
                    continue;
                }
            };
            bytes.extend(i32::try_from(field.len())?.to_be_bytes());
            bytes.extend_from_slice(field);
        }
    }
    bytes.extend(END.to_be_bytes());
    Ok(bytes)
}
